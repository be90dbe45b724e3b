// Package file reads Parquet, Arrow IPC, CSV and JSON Lines as tables, and writes results in them.
//
// [Open] takes a file, a folder or a glob, and the options of package source:
//
//	ticks, err := file.Open("ticks/*.parquet", source.OrderedBy("ts, sym"))
//
// Every claim about the rows is checked. Arrow and text files are examined whole by Open, which
// also finds their sorted columns. Parquet is checked by its statistics in Open, and by each batch
// that a query reads. Files and row groups that are each in order become one ordered sequence
// where their ranges allow it, and otherwise as few as possible, for the plan to merge.
//
// [Write] records the order of its rows in Parquet, so that reading them back needs no sort.
package file
