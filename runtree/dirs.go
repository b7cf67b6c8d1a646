package runtree

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

// Dirs is where a run's jobs keep what they write outside the workspace. All of it is under the state's work directory.
type Dirs struct {
	// Work is the run's own directory there.
	Work string
	// Layers takes the writes to the home and to /tmp, and Caches has the package caches for a system with no private view.
	Layers, Caches string
}

const (
	layersDir, proofDir, serviceDir = "layers", "proof", "svc"
	// cachesDir has a directory for each project. In that, cacheUsers has a file for each of its runs.
	cachesDir, cacheUsers = workDir + "/.caches", "runs"
)

// DirsIn is the Dirs of something that shares no caches with a project's runs.
func DirsIn(work string) Dirs {
	return Dirs{Work: work, Layers: filepath.Join(work, layersDir), Caches: filepath.Join(work, layersDir, ".caches")}
}

// Dirs is those of a run, which need not exist yet.
func (h *Home) Dirs(spec state.Spec) Dirs {
	dirs := DirsIn(filepath.Join(h.Path(), workDir, spec.ID))
	dirs.Caches = filepath.Join(h.Path(), projectCaches(spec), "caches")
	return dirs
}

func projectCaches(spec state.Spec) string { return cachesDir + "/" + pathKey(spec.Project()) }

// Fresh is the Dirs for a proof, which have nothing that an agent or an earlier check has written. The caller calls RemoveFresh before and after.
func (d Dirs) Fresh() Dirs {
	return Dirs{Work: d.Work, Layers: filepath.Join(d.Work, proofDir), Caches: filepath.Join(d.Work, proofDir, ".caches")}
}

// RemoveFresh deletes what a proof has written.
func (d Dirs) RemoveFresh() error { return nofollow.RemoveTree(d.Fresh().Layers) }

// RemoveLayers deletes what jobs have written to the home and to /tmp, but for the named layers.
func (d Dirs) RemoveLayers(keep ...string) error {
	layers, _ := os.ReadDir(d.Layers) // There may be none yet.
	err := d.RemoveFresh()
	for _, layer := range layers {
		if !slices.Contains(keep, layer.Name()) {
			err = errors.Join(err, nofollow.RemoveTree(filepath.Join(d.Layers, layer.Name())))
		}
	}
	return err
}

// ServiceTemp is the temporary directory of the service at this place in the settings.
func (d Dirs) ServiceTemp(i int) string { return filepath.Join(d.Work, serviceDir, strconv.Itoa(i+1)) }

// RemoveServiceTemps deletes the temporary directories of all services.
func (d Dirs) RemoveServiceTemps() (err error) {
	temps, _ := os.ReadDir(filepath.Join(d.Work, serviceDir)) // There may be none.
	for i := range temps {
		err = errors.Join(err, nofollow.RemoveTree(paths.ShortTemp(d.ServiceTemp(i))))
	}
	return errors.Join(err, nofollow.RemoveTree(filepath.Join(d.Work, serviceDir)))
}

// UseCaches keeps the project's caches for as long as the run is kept.
func (r *Run) UseCaches() error {
	users := projectCaches(r.spec) + "/" + cacheUsers
	return cmp.Or(r.home.dir.MkdirCache(users), r.home.dir.WriteCache(users+"/"+r.id, nil))
}

// leaveCaches deletes the project's caches if no other run has used them.
func (r *Run) leaveCaches() error {
	users, _ := r.home.dir.List(projectCaches(r.spec) + "/" + cacheUsers) // There may be none.
	if slices.ContainsFunc(users, func(id string) bool { return id != r.id && r.home.has(id) }) {
		return nil
	}
	return r.home.dir.RemoveAll(projectCaches(r.spec))
}
