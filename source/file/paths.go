package file

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Format is a file format.
type Format string

// The formats. CSV includes its dialects with tabs and semicolons, and Arrow both IPC formats.
const (
	CSV     Format = "csv"
	JSONL   Format = "jsonl"
	Arrow   Format = "arrow"
	Parquet Format = "parquet"
)

// extension gives the end of a file's name in lower case, and whether .gz follows it.
func extension(path string) (ending string, gzipped bool) {
	path, gzipped = strings.CutSuffix(strings.ToLower(path), ".gz")
	return filepath.Ext(path), gzipped
}

// FormatOf gives the format that the end of a file's name stands for.
func FormatOf(path string) (Format, bool) {
	switch ending, gzipped := extension(path); ending {
	case ".csv", ".tsv":
		return CSV, true
	case ".jsonl", ".ndjson":
		return JSONL, true
	case ".arrow", ".arrows", ".feather", ".ipc":
		return Arrow, !gzipped
	case ".parquet", ".pq":
		return Parquet, !gzipped
	}
	return "", false
}

// list gives the files that a path stands for, and their one format.
func list(path string) (paths []string, format Format, err error) {
	matches := []string{path}
	if _, err := os.Stat(path); err != nil {
		if !strings.ContainsAny(path, "*?[") {
			return nil, "", err
		}
		if matches, err = filepath.Glob(path); err != nil {
			return nil, "", fmt.Errorf("%s: %w", path, err)
		}
	}
	for _, match := range matches {
		if info, err := os.Stat(match); err != nil {
			return nil, "", err
		} else if info.IsDir() {
			if paths, err = appendFolder(paths, match); err != nil {
				return nil, "", err
			}
		} else if match == path || !hidden(filepath.Base(match)) || hidden(filepath.Base(path)) {
			paths = append(paths, match)
		}
	}
	if len(paths) == 0 {
		return nil, "", fmt.Errorf("%s: no Parquet, Arrow, CSV or JSON Lines file is there: %w", path, fs.ErrNotExist)
	}
	for i, p := range paths {
		f, ok := FormatOf(p)
		if !ok {
			return nil, "", fmt.Errorf("%s: the format is unknown; the name must end in .parquet, .arrow, .csv, .tsv or .jsonl", p)
		}
		if i > 0 && f != format {
			return nil, "", fmt.Errorf("the files of one table need one format, but %s and %s differ; choose some with a glob", paths[0], p)
		}
		format = f
	}
	return paths, format, nil
}

// hidden reports whether a name is of the kind that tools give to what is not data.
func hidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

func appendFolder(paths []string, folder string) ([]string, error) {
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch _, known := FormatOf(name); {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case name == ".":
		case hidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case known && !entry.IsDir() && !hidden(entry.Name()):
			paths = append(paths, filepath.Join(folder, filepath.FromSlash(name)))
		}
		return nil
	})
	return paths, err
}

// version is a file as it was when its table was opened. It holds no descriptor.
type version struct {
	path string
	info fs.FileInfo
}

func stat(path string) (version, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	return version{path, info}, err
}

// open refuses a file that has changed, of which the table's facts may no longer hold.
func (v version) open() (*os.File, error) {
	f, err := os.Open(v.path)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && (!os.SameFile(info, v.info) || info.Size() != v.info.Size() || !info.ModTime().Equal(v.info.ModTime())) {
		err = fmt.Errorf("%s has changed since its table was opened", v.path)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// ReadAt opens the file for one read.
func (v version) ReadAt(buffer []byte, offset int64) (int, error) {
	f, err := v.open()
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.ReadAt(buffer, offset)
}

func (v version) whole() *io.SectionReader { return io.NewSectionReader(v, 0, v.info.Size()) }
