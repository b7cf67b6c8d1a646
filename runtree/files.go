package runtree

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// EpisodeFile names one of the files kept for each episode.
type EpisodeFile string

// An episode's files.
const (
	PromptFile EpisodeFile = "prompt.md"
	ArgvFile   EpisodeFile = "argv.json"
	StreamFile EpisodeFile = "stream.log"
	StderrFile EpisodeFile = "stderr.log"
	StepsFile  EpisodeFile = "steps.jsonl"
)

// EpisodeFiles lists the files that an episode may have.
func EpisodeFiles() []EpisodeFile {
	return []EpisodeFile{PromptFile, ArgvFile, StreamFile, StderrFile, StepsFile}
}

const (
	episodesDir = "episodes"
	checksDir   = "checks"
)

func episodeDir(n int) string { return episodesDir + "/" + strconv.Itoa(n) }

// CreateEpisodeFile makes an empty file for episode n, in place of any that an
// attempt which never reached the journal left there.
func (r *Run) CreateEpisodeFile(n int, file EpisodeFile) (*os.File, error) {
	return r.create(episodeDir(n), string(file))
}

// OpenEpisodeFile opens one of episode n's files for reading.
func (r *Run) OpenEpisodeFile(n int, file EpisodeFile) (*os.File, error) {
	return r.dir.Open(episodeDir(n) + "/" + string(file))
}

// CreateCheckLog makes the file for the output of one check, in the batch whose
// ChecksStarted record has this sequence number.
func (r *Run) CreateCheckLog(seq int64, check int) (*os.File, error) {
	return r.create(checksDir, fmt.Sprintf("%d-%d.log", seq, check+1))
}

var checkLogName = match.Regexp(`^\d+-\d+\.log$`)

// OpenCheckLog opens a file that CreateCheckLog made, by its base name.
func (r *Run) OpenCheckLog(name string) (*os.File, error) {
	if !checkLogName().MatchString(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return r.dir.Open(checksDir + "/" + name)
}

const baselineFile = checksDir + "/baseline.json"

// WriteBaseline stores what the checks found before any work, which is too much for the journal.
func (r *Run) WriteBaseline(findings any) error {
	data, err := json.Marshal(findings)
	if err != nil {
		return err
	}
	if err := r.dir.MkdirAll(checksDir); err != nil {
		return err
	}
	return r.dir.WriteFile(baselineFile, data)
}

// ReadBaseline reads what WriteBaseline stored. Without that, it leaves into as it is.
func (r *Run) ReadBaseline(into any) error {
	data, err := r.dir.ReadFile(baselineFile, math.MaxInt64)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return r.damaged(baselineFile, err.Error())
	}
	return nil
}

// create syncs nothing, as the journal does not depend on these files.
func (r *Run) create(dir, name string) (*os.File, error) {
	if err := r.dir.MkdirCache(dir); err != nil {
		return nil, err
	}
	return r.dir.Create(dir + "/" + name)
}

// OpenServiceLog opens the file of a service's output, for reading and appending.
func (r *Run) OpenServiceLog(name string) (*os.File, error) {
	if err := r.dir.MkdirAll("services"); err != nil {
		return nil, err
	}
	return r.dir.OpenAppend("services/" + name + ".log")
}

// ReadServiceLog opens the output of a service that has been started.
func (r *Run) ReadServiceLog(name string) (*os.File, error) {
	if strings.ContainsAny(name, `/\:`) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return r.dir.Open("services/" + name + ".log")
}
