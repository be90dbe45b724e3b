package file

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/google/uuid"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/source/internal/pages"
)

// domain gives what a row group's statistics say of a field. They say nothing of NaN unless they
// count it.
func (f *parquetFile) domain(group, position int) (expr.Domain, error) {
	t, leaf := f.schema.Field(position).Type, f.leaf(position)
	kind := column.KindOf(t)
	d := expr.Domain{NotNaN: !kind.IsFloat()}
	if leaf == nil || kind == column.Opaque {
		return d, nil
	}
	rows, chunk := f.meta.RowGroups[group].NumRows, f.meta.RowGroups[group].Columns[f.manifest.Fields[position].ColIndex].MetaData
	if chunk == nil || chunk.NumValues != rows {
		return d, fmt.Errorf("the metadata of column %q in row group %d is damaged", leaf.Name(), group+1)
	}
	if t.ID() == arrow.NULL {
		return expr.DomainOfValue(column.Value{}), nil
	}
	d.NotNull = leaf.MaxDefinitionLevel() == 0
	s := chunk.Statistics
	if s == nil {
		return d, nil
	}
	if s.NullCount != nil && !d.NotNull {
		d.NotNull, d.NoOrdinary = *s.NullCount == 0, *s.NullCount == rows
	}
	d.NotNaN = d.NotNaN || d.NoOrdinary || s.NanCount != nil && *s.NanCount == 0
	least, greatest := s.MinValue, s.MaxValue
	if least == nil && greatest == nil && leaf.SortOrder() == schema.SortSIGNED && kind != column.Decimal {
		least, greatest = s.Min, s.Max
	}
	encoded := metadata.EncodedStatistics{HasMin: true, Min: least, HasMax: true, Max: greatest}
	if d.NoOrdinary || least == nil || greatest == nil || leaf.SortOrder() == schema.SortUNKNOWN ||
		!f.meta.WriterVersion().HasCorrectStatistics(leaf.PhysicalType(), leaf.LogicalType(), encoded, leaf.SortOrder()) {
		return d, nil
	}
	low, high := statistic(least, leaf.PhysicalType(), t), statistic(greatest, leaf.PhysicalType(), t)
	if kind == column.Bytes && s.IsMaxValueExact != nil && !*s.IsMaxValueExact {
		high = beyond(high.Text())
	}
	if !low.IsNull() && !low.IsNaN() && !high.IsNaN() && column.Compare(low, high) <= 0 {
		d.Min, d.Max = low, high
	}
	return d, nil
}

// beyond gives a text above all that start with a prefix, or null.
func beyond(prefix string) column.Value {
	for n := len(prefix) - 1; n >= 0; n-- {
		if prefix[n] < 0x7f {
			return column.StringValue(prefix[:n] + string(rune(prefix[n]+1)))
		}
	}
	return column.Value{}
}

// statistic decodes a least or greatest value, or gives null.
func statistic(b []byte, physical parquet.Type, t arrow.DataType) column.Value {
	switch kind := column.KindOf(t); {
	case physical == parquet.Types.Boolean && len(b) == 1:
		return column.BoolValue(b[0] != 0)
	case physical == parquet.Types.Int32 && len(b) == 4 && kind.IsUnsigned():
		return column.UintValue(uint64(binary.LittleEndian.Uint32(b)))
	case physical == parquet.Types.Int32 && len(b) == 4:
		return column.IntValue(int64(int32(binary.LittleEndian.Uint32(b))))
	case physical == parquet.Types.Int64 && len(b) == 8 && kind.IsUnsigned():
		return column.UintValue(binary.LittleEndian.Uint64(b))
	case physical == parquet.Types.Int64 && len(b) == 8:
		return column.IntValue(int64(binary.LittleEndian.Uint64(b)))
	case physical == parquet.Types.Float && len(b) == 4:
		return column.FloatValue(float64(math.Float32frombits(binary.LittleEndian.Uint32(b))))
	case physical == parquet.Types.Double && len(b) == 8:
		return column.FloatValue(math.Float64frombits(binary.LittleEndian.Uint64(b)))
	case physical != parquet.Types.ByteArray && physical != parquet.Types.FixedLenByteArray:
	case physical == parquet.Types.FixedLenByteArray && t.ID() == arrow.STRING:
		if id, err := uuid.FromBytes(b); err == nil {
			return column.StringValue(id.String())
		}
	case kind == column.Bytes:
		return column.StringValue(string(b))
	case kind == column.Decimal && len(b) >= 1 && len(b) <= 16:
		return column.DecimalValue(pages.BigEndianDecimal(b))
	}
	return column.Value{}
}
