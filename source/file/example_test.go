package file_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/file"
)

func ExampleOpen() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "rain.csv")
	os.WriteFile(path, []byte("day;zip;mm\n03/04/2024;00501;1,5\n04/04/2024;10115;0\n"), 0o600)

	table, err := file.Open(path, source.OrderedBy("day"), file.Text(file.TextOptions{DateOrder: "dmy"}))
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, field := range table.Schema().Fields() {
		fmt.Println(field.Name, field.Type)
	}
	// Output:
	// day date32
	// zip utf8
	// mm float64
}
