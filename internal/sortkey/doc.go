// Package sortkey turns the order of [column.Compare] into an order of unsigned numbers, and sorts
// on it.
//
// A key is a sequence of words: one bit for null, then one or two words for a value of fixed width,
// or as many as a text needs. [Encode] writes the words out as bytes, for keys that are stored.
// A [Sorter] never writes them whole: it packs the few bits that still differ among tied rows beside
// the row's number, sorts those by radix, and repeats on the ties that are left.
package sortkey
