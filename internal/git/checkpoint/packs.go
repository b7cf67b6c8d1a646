package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// maxPacks is how many packs, one per distinct snapshot, may pile up. Every git command opens them all.
const maxPacks = 24

// Shrink frees all that no kept checkpoint holds. Nothing else may be writing to the store in dir.
func Shrink(ctx context.Context, program, dir string) error {
	return withDir(dir, func(d *nofollow.Dir) error {
		if err := cmp.Or(removeLeftovers(d), removeUnusedCopies(dir)); err != nil {
			return err
		}
		old, err := d.List(packDir)
		if err != nil {
			return err
		}
		// The latest snapshot may be a removed run's. Without it the next one only stores everything afresh.
		if err := d.RemoveAll(latestRef); err != nil {
			return err
		}
		return replacePacks(ctx, d, old, storeGit(program, dir), "--all")
	})
}

// replacePacks has git write one new pack, and deletes the old files once that is durable. The deleting is not left to
// git, which could outlive this process and delete a pack that a new snapshot needs.
func replacePacks(ctx context.Context, d *nofollow.Dir, old []string, packer git.Runner, options ...string) error {
	out, err := packer.Output(ctx, slices.Concat([]string{"pack-objects", "-q", "--window=0"}, options, []string{packDir + "/pack"})...)
	if err != nil {
		return err
	}
	if err := syncPacks(d.Path()); err != nil {
		return err
	}
	for _, name := range old {
		if !slices.Contains(strings.Fields(out), strings.TrimPrefix(stem(name), "pack-")) {
			if err := d.Remove(packDir + "/" + name); err != nil {
				return err
			}
		}
	}
	return nil
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// compact merges the small packs when there are too many, and drops no object.
func (s *Store) compact(ctx context.Context) error {
	return withDir(s.dir, func(d *nofollow.Dir) error {
		files, err := d.List(packDir)
		packs := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return path.Ext(name) != ".pack" })
		if err != nil || len(packs) <= maxPacks {
			return err
		}
		var ids bytes.Buffer
		var old []string
		for _, pack := range smallPacks(d, packs) {
			if err := listObjects(&ids, d, stem(pack)+".idx"); err != nil {
				return err
			}
			old = append(old, slices.DeleteFunc(slices.Clone(files), func(name string) bool { return stem(name) != stem(pack) })...)
		}
		return replacePacks(ctx, d, old, s.git.WithStdin(&ids))
	})
}

// smallPacks leaves out each pack that outweighs all the smaller ones together,
// so that an object is copied only a few times however long the run.
func smallPacks(d *nofollow.Dir, packs []string) []string {
	sizes, total := map[string]int64{}, int64(0)
	for _, pack := range packs {
		if info, err := os.Lstat(filepath.Join(d.Path(), packDir, pack)); err == nil {
			sizes[pack] = info.Size()
			total += info.Size()
		}
	}
	slices.SortFunc(packs, func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
	for len(packs) > maxPacks/2 && 2*sizes[packs[0]] > total {
		total, packs = total-sizes[packs[0]], packs[1:]
	}
	return packs
}

// listObjects writes the id of each object in a pack's index, which gitformat-pack(5) describes.
func listObjects(ids *bytes.Buffer, d *nofollow.Dir, index string) error {
	const (
		magic = "\xfftOc\x00\x00\x00\x02"
		// The header ends in 256 running totals, of which the last counts every object.
		headerSize = len(magic) + 256*4
		maxIndex   = 1 << 30
	)
	data, err := d.ReadFile(packDir+"/"+index, maxIndex)
	if err != nil {
		return err
	}
	damaged := errors.New(index + " is damaged")
	if len(data) < headerSize+sha1.Size || !bytes.HasPrefix(data, []byte(magic)) {
		return damaged
	}
	body, sum := data[:len(data)-sha1.Size], data[len(data)-sha1.Size:]
	size := int64(binary.BigEndian.Uint32(body[headerSize-4:])) * sha1.Size
	if sha1.Sum(body) != [sha1.Size]byte(sum) || size > int64(len(body)-headerSize) {
		return damaged
	}
	for id := range slices.Chunk(body[headerSize:][:size], sha1.Size) {
		fmt.Fprintf(ids, "%x\n", id)
	}
	return nil
}
