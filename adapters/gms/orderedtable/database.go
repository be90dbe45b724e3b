package orderedtable

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
)

// NewDatabase makes a read-only database of tables.
func NewDatabase(name string, tables ...*Table) sql.Database {
	d := &database{name: name, tables: map[string]sql.Table{}}
	for _, t := range tables {
		d.tables[t.name], d.names = t, append(d.names, t.name)
	}
	return d
}

type database struct {
	name   string
	names  []string
	tables map[string]sql.Table
}

func (d *database) Name() string { return d.name }

func (d *database) GetTableInsensitive(_ *sql.Context, name string) (sql.Table, bool, error) {
	t, found := sql.GetTableInsensitive(name, d.tables)
	return t, found, nil
}

func (d *database) GetTableNames(*sql.Context) ([]string, error) { return slices.Clone(d.names), nil }
