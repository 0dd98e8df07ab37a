package runtime

//go:generate go run ./internal/tables
