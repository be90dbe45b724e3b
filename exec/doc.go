// Package exec runs a plan, a batch of columns at a time and on all cores.
//
// [Run] gives the rows as an Arrow reader. It runs the plan as it stands and orders nothing that the
// plan does not, but wherever the plan claims an order, workers deliver in that order. The rows do not
// depend on the number of threads or on the batch size, except for their sequence among ties.
//
// Work begins at the first Next, on the caller's goroutine. Other goroutines start only once there is
// enough to do, and the reader's last Release stops them and waits for them. Rows that precede a
// failure are delivered before it, so a limit that is met never reports a failure beyond it.
package exec
