// Package substrait removes needless sorts and sort keys from Substrait plans.
//
// [Rewriter.Rewrite] follows what is known of the rows through Read, Filter, Project, Sort and
// Fetch, and edits only sorts. All else comes back as it was, unknown fields included.
//
// The consumer must compare text bytewise, and wrap or fail on integer overflow, as DataFusion does.
package substrait
