// Package decimaltest checks decimal arithmetic and the conversions of decimals and quantities against math/big.
// It has only tests.
package decimaltest
