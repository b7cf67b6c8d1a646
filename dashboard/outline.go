package dashboard

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"sync"

	"github.com/vigil/vigil/runtree"
)

// leastOutlined is the size below which a journal is about as quick to read as its outline.
const leastOutlined = 64 << 10

// outline is a chronicle as it is stored beside a long run that is down, so
// that opening the run reads none of its journal but the round on show.
type outline struct {
	Seq         int64
	Checkpoint  int
	Run         []byte
	Receipts    map[string]string
	Ends        []int64
	Episodes    []episodeRange
	Checkpoints map[int]string
	Rounds      []roundHead
	Spans       []span
	Timeline    []byte
}

// thisBuild keeps an outline from any other build, which may word or fold a run differently.
var thisBuild = sync.OnceValue(func() string {
	build, _ := debug.ReadBuildInfo()
	// A build from outside a repository has no revision.
	var size int64
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			size = info.Size()
		}
	}
	return fmt.Sprint(build, size)
})

// Outline makes a run that has come to rest quick to open, however long it is.
// Without it, the first to open the run waits for the same work.
func Outline(run *runtree.Run) {
	c := newChronicle(run)
	if c.stamp = run.Stamp(); c.stamp.Size < leastOutlined {
		return
	}
	if _, err := c.reader.Observe(c.add); err == nil {
		// The caller may be the run's supervisor, but an outline is only read once that is gone.
		c.show(c.reader.View(runtree.Liveness{}))
		c.storeOutline()
	}
}

func (c *chronicle) storeOutline() {
	if c.stamp.Size < leastOutlined {
		return
	}
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(outline{
		Seq: c.latest.seq, Checkpoint: c.latest.checkpoint, Run: c.latest.json, Receipts: c.receipts,
		Ends: c.ends, Episodes: c.episodes, Checkpoints: c.checkpoints,
		Rounds: c.rounds.heads, Spans: c.timeline.spans, Timeline: c.wholeTimeline(),
	})
	if err == nil {
		c.run.StoreOutline(c.stamp, thisBuild(), data.Bytes())
	}
}

// loadOutline leaves the chronicle without a reader, so it cannot follow the run any further.
func (c *chronicle) loadOutline() bool {
	data, found := c.run.Outline(c.stamp, thisBuild())
	var o outline
	if !found || gob.NewDecoder(bytes.NewReader(data)).Decode(&o) != nil {
		return false
	}
	c.reader, c.latest, c.receipts = nil, snapshot{seq: o.Seq, checkpoint: o.Checkpoint, json: o.Run}, o.Receipts
	c.ends, c.episodes, c.checkpoints = o.Ends, o.Episodes, o.Checkpoints
	c.rounds, c.timeline = rounds{heads: o.Rounds}, timeline{spans: o.Spans, encoded: o.Timeline}
	return true
}

// dollars encodes itself, because gob would store a pointer to 0 as nil, which is an unknown cost.
type dollars float64

func (d *dollars) GobEncode() ([]byte, error) {
	return binary.BigEndian.AppendUint64(nil, math.Float64bits(float64(*d))), nil
}

func (d *dollars) GobDecode(data []byte) error {
	if len(data) != 8 {
		return errors.New("a cost is not eight bytes")
	}
	*d = dollars(math.Float64frombits(binary.BigEndian.Uint64(data)))
	return nil
}
