//go:build go1.27

package contest

import "uuid"

const standard = "std-uuid"

func standardV7Loop(n int) error {
	return repeat(n, func(int) error { return use(uuid.NewV7(), nil) })
}

func standardV7() []Contender { return []Contender{stateless(standard, standardV7Loop)} }

func standardJSON() []jsonType { return []jsonType{jsonOf[uuid.UUID](standard)} }

func standardText(texts *[inputs]string) map[Op]Contender {
	ids, room := parseAll(texts, uuid.MustParse), textRoom()
	return map[Op]Contender{
		Append: stateless(standard, func(n int) error {
			return repeat(n, func(i int) error { return use(ids[i].AppendText(room)) })
		}),
		AppendBulk: stateless(standard, inBatches(func(start, end int) error {
			lines := room
			for _, id := range ids[start:end] {
				lines, _ = id.AppendText(lines)
				lines = append(lines, '\n')
			}
			return use(lines, nil)
		})),
		String: stateless(standard, func(n int) error {
			return repeat(n, func(i int) error { return keep(ids[i].String()) })
		}),
		Parse: stateless(standard, func(n int) error {
			return repeat(n, func(i int) error { return use(uuid.Parse(texts[i])) })
		}),
	}
}
