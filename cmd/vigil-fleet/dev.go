package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/testsuite"

	"github.com/vigil/vigil/internal/sys/shell"
)

func devCommand(flags *pflag.FlagSet) func(context.Context) error {
	var o workerOptions
	dir := flags.String("dir", "", "keep the store, Temporal's database and the worker's state in `DIR` (default: vigil-fleet in your cache directory)")
	o.register(flags)
	return func(ctx context.Context) error {
		program, err := exec.LookPath("temporal")
		if err != nil {
			return usageError("Temporal's CLI, temporal, is not on PATH; install it from https://docs.temporal.io/cli, or conda-forge's temporalio-cli")
		}
		cache, _ := os.UserCacheDir() // Without one, that is below the current directory.
		root, err := filepath.Abs(cmp.Or(*dir, filepath.Join(cache, "vigil-fleet")))
		if err := cmp.Or(err, os.MkdirAll(root, 0o700)); err != nil {
			return err
		}
		o.store = filepath.Join(root, "store.git")
		if out, err := exec.CommandContext(ctx, "git", "init", "-q", "--bare", o.store).CombinedOutput(); err != nil {
			return fmt.Errorf("make the store: %s (%w)", out, err)
		}
		options, _ := o.options("") // No file is named.
		server, err := testsuite.StartDevServer(ctx, testsuite.DevServerOptions{
			ExistingPath: program, DBFilename: filepath.Join(root, "temporal.db"), ClientOptions: &options, LogLevel: "error", Stdout: io.Discard,
		})
		if err != nil {
			return fmt.Errorf("start Temporal's development server: %w", err)
		}
		server.Client().Close()
		defer func() { _ = server.Stop() }()
		o.address, o.namespace, apiKey = server.FrontendHostPort(), client.DefaultNamespace, ""
		// The worker is a machine of its own, as it would be in a real fleet.
		if err := os.Setenv("VIGIL_HOME", filepath.Join(root, "worker")); err != nil {
			return err
		}
		store := shell.PosixWords([]string{o.store})
		fmt.Printf("Temporal is at %s. In another terminal, from a repository:\n\n  vigil-fleet submit --store %s \"fix the failing tests\"\n  vigil serve --store %[2]s\n\n", o.address, store)
		return o.run(ctx)
	}
}
