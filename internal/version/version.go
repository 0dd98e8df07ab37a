// Package version holds the number of this release of secc.
package version

// Number is what `secc version` prints, and what names the release archives.
const Number = "0.1.0"
