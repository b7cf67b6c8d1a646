package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil"
	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/runtree/view"
)

func initCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	user := flags.Bool("user", false, "write the user's file, which applies to every project, instead of this project's")
	return func(args []string) (err error) {
		if len(args) > 0 {
			return usagef("init takes no arguments; run it in the project's directory")
		}
		path := config.ProjectFile(".")
		if *user {
			if path, err = config.UserFile(a.env); err != nil {
				return usageError{err}
			}
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			return usagef("%s exists already and is left as it is; edit it, or move it away and run init again", path)
		} else if err != nil {
			return err
		}
		_, err = file.WriteString(vigil.ExampleConfig)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		a.out.Say(view.Plain, "Wrote %s. Every setting in it is commented out; start with checks.", path)
		return nil
	}
}
