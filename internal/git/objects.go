package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// ReadObjects calls read with the content of each object in turn, by its index in ids. It need not read to the end.
func (r Runner) ReadObjects(ctx context.Context, ids []string, read func(i int, content io.Reader, size int64) error) error {
	if len(ids) == 0 {
		return nil
	}
	return r.WithStdin(strings.NewReader(strings.Join(ids, "\n")+"\n")).Stream(ctx, func(out *bufio.Reader) error {
		for i, id := range ids {
			header, err := out.ReadString('\n')
			if err != nil {
				return err
			}
			size, err := strconv.ParseInt(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]), 10, 64)
			if err != nil {
				return r.diagnosed("bad object " + id)
			}
			content := &io.LimitedReader{R: out, N: size}
			if err := read(i, content, size); err != nil {
				return err
			}
			if _, err := io.CopyN(io.Discard, out, content.N+int64(len("\n"))); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch")
}

func (r Runner) diagnosed(message string) error {
	if r.Diagnose != nil {
		if cause := r.Diagnose(message); cause != nil {
			return cause
		}
	}
	return fmt.Errorf("%s: %s", r.name, message)
}

// Extract writes a tree's files into dir, which is empty. The Runner must be Private, so that no filter can run.
func (r Runner) Extract(ctx context.Context, tree, dir string) error {
	index := filepath.Clean(dir) + ".index"
	defer os.Remove(index)
	r = r.WithEnv("GIT_INDEX_FILE="+index, "GIT_WORK_TREE="+dir)
	r.dir, r.options = dir, []string{"-c", "core.bare=false"}
	return r.Run(ctx, nil, "read-tree", "--reset", "-u", tree)
}
