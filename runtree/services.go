package runtree

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
)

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

// ServiceTemp makes the temporary directory of the service at this place in the settings.
func (r *Run) ServiceTemp(i int) (string, error) { return r.makeWork(fmt.Sprint("svc/", i+1)) }

// RemoveServiceTemps deletes the temporary directories of all services.
func (r *Run) RemoveServiceTemps() error { return r.home.dir.RemoveAll(r.workName("svc")) }
