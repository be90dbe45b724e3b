package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// replaceFile writes a file under another name and renames it when it is whole, so that a failure
// leaves what was there. It refuses to replace one of the inputs, by whatever name.
func replaceFile(path string, inputs []string, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	default:
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, old) {
				return fmt.Errorf("the output would overwrite the input %s", input)
			}
		}
		// Under a name such as /dev/stdout, replacing the file would lose what else is written to it.
		for _, stream := range []*os.File{os.Stdout, os.Stderr} {
			if info, err := stream.Stat(); err == nil && info.Mode().IsRegular() && os.SameFile(info, old) {
				return write(stream)
			}
		}
		// Opening it honours its permissions, and is all that a pipe or a device needs.
		existing, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer existing.Close()
		if !old.Mode().IsRegular() {
			return write(existing)
		}
		existing.Close()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		mode = old.Mode().Perm()
	}
	// The dot hides the file from a table that is this folder.
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".sortless-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if old != nil {
		draft.Chmod(mode) // undoes the umask, on file systems that can
	}
	if err := write(draft); err != nil {
		return err
	}
	if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
