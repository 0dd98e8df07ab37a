package diag

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const variantNote = "in variant "

// InVariant returns the entry with the variant of the manifest in which it was found, and the
// target if there is one.
func (e Entry) InVariant(target, variant string) Entry {
	e.Arguments = maps.Clone(e.Arguments)
	e.Arguments["variant"] = variant
	note := variantNote + "`" + variant + "`"
	if target != "" {
		e.Arguments["target"] = target
		note += " of target `" + target + "`"
	}
	e.Notes = append(slices.Clip(e.Notes), note)
	return e
}

// JoinVariants returns the report for people: what is the same in several variants stands once,
// and names them all.
func (r Report) JoinVariants() (joined Report) {
	places := map[string]int{}
	for _, entry := range r {
		last := len(entry.Notes) - 1
		if _, named := entry.Arguments["variant"]; !named || last < 0 || !strings.HasPrefix(entry.Notes[last], variantNote) {
			joined = append(joined, entry)
			continue
		}
		plain := entry
		plain.Notes, plain.Arguments = entry.Notes[:last], nil
		key, _ := json.Marshal(plain) // an entry always has a JSON form
		at, seen := places[string(key)]
		if !seen {
			entry.Notes = slices.Clone(entry.Notes)
			places[string(key)], joined = len(joined), append(joined, entry)
			continue
		}
		joined[at].Notes = joinNote(joined[at].Notes, entry.Notes[last])
	}
	return joined
}

// joinNote adds a variant to the note of its target among the notes, or else a note of its own.
func joinNote(notes []string, note string) []string {
	variant, target, _ := strings.Cut(strings.TrimPrefix(note, variantNote), " of ")
	for i, earlier := range notes {
		rest, names := strings.CutPrefix(strings.Replace(earlier, "in variants ", variantNote, 1), variantNote)
		if list, owner, _ := strings.Cut(rest, " of "); names && owner == target {
			notes[i] = strings.TrimSuffix("in variants "+list+", "+variant+" of "+target, " of ")
			return notes
		}
	}
	return append(notes, note)
}
