package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math"

	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/zstd"

	"whowaits/internal/session"
)

const (
	// chunkSize is the size at which a chunk is closed: large enough to compress
	// well, and small enough to unpack for one page.
	chunkSize = 256 << 10
	// openChunkSize is the size up to which a session's last chunk is rewritten
	// to take more, so that a live session does not leave a chunk per line.
	openChunkSize = 32 << 10
	maxChunkSize  = 256 << 20
)

var errDamaged = errors.New("our copy is damaged")

// damagedAt does not wrap its cause, which may be an early end, and would be taken for that of a connection.
func damagedAt(doing string, seq int, cause error) error {
	return fmt.Errorf("%w: %s message %d: %s", errDamaged, doing, seq, cause.Error())
}

// codec packs and unpacks the chunks of one connection, with buffers that it
// uses again.
type codec struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
	open    chunk
	packed  []byte
	plain   []byte
}

func (c *codec) pack(plain []byte) (packed []byte, err error) {
	if c.encoder == nil {
		c.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(chunkSize), zstd.WithLowerEncoderMem(true))
		if err != nil {
			return nil, err
		}
	}
	c.packed = c.encoder.EncodeAll(plain, c.packed[:0])
	return c.packed, nil
}

// unpack returns bytes that are good until its next call.
func (c *codec) unpack(packed []byte) (plain []byte, err error) {
	if c.decoder == nil {
		c.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxChunkSize))
		if err != nil {
			return nil, err
		}
	}
	c.plain, err = c.decoder.DecodeAll(packed, c.plain[:0])
	return c.plain, err
}

// shrink lets go of buffers that one huge message has stretched.
func (c *codec) shrink() {
	if max(c.open.plain.Cap(), cap(c.plain)) > 8*chunkSize {
		c.open, c.packed, c.plain = chunk{}, nil, nil
	}
}

// chunk is a run of encoded messages.
type chunk struct {
	plain  bytes.Buffer
	quoted int // the bytes of text that it leaves to originals
}

func (c *chunk) empty() {
	c.quoted = 0
	c.plain.Reset()
}

func (c *chunk) size() int { return c.plain.Len() + c.quoted }

// fill adds some of messages, one at least, to the open chunk, and packs that. The data is good until its next call.
func (c *codec) fill(q *quotes, messages []session.Message) (packedChunk, error) {
	n := 0
	for ; n < len(messages) && (n == 0 || c.open.size() < chunkSize); n++ {
		if err := cbor.MarshalToBuffer(q.shortened(&messages[n]), &c.open.plain); err != nil {
			return packedChunk{}, err
		}
		if q.stands(&messages[n]) {
			c.open.quoted += len(messages[n].Text)
		}
	}
	data, err := c.pack(c.open.plain.Bytes())
	return packedChunk{messages: messages[:n], size: c.open.size(), data: data}, err
}

// appendMessages stores messages after the stored ones of a session. It uses their packed
// chunks, if it is given those, unless they are so few that the last stored one can take them.
func (t *tx) appendMessages(key int64, stored int, messages []session.Message, packed ...packedChunk) {
	if len(messages) == 0 {
		return
	}
	defer t.codec.shrink()
	t.codec.open.empty()
	first, ready := stored+1, holdExactly(packed, messages)
	if stored > 0 && (!ready || packed[0].size < openChunkSize) {
		first = t.reopenChunk(key, stored)
	}
	if ready && first > stored {
		for i := range packed {
			c := &packed[i]
			c.stored = t.insertChunk(key, stored+1, stored+len(c.messages), c)
			stored += len(c.messages)
		}
		return
	}
	for len(messages) > 0 {
		c, err := t.codec.fill(&t.quotes, messages)
		if err != nil {
			t.fail(err)
			return
		}
		stored, messages = stored+len(c.messages), messages[len(c.messages):]
		c.data = bytes.Clone(c.data) // the statement may be sent later
		t.insertChunk(key, first, stored, &c)
		first = stored + 1
		t.codec.open.empty()
	}
}

// reopenChunk moves the chunk that ends at last from the table to the codec, if it is small.
// It returns the first message of the open chunk.
func (t *tx) reopenChunk(key int64, last int) (first int) {
	var data []byte
	var size int
	found := t.scan(`DELETE FROM chunks WHERE session = ? AND last_seq = ? AND size < ? RETURNING first_seq, size, data`,
		[]any{key, last, openChunkSize}, &first, &size, &data)
	if !found {
		return last + 1
	}
	t.dropTexts(key, last, last)
	plain, err := t.codec.unpack(data)
	if err != nil {
		t.fail(damagedAt("unpack", first, err))
	}
	t.codec.open.plain.Write(plain)
	t.codec.open.quoted = max(size-len(plain), 0)
	return first
}

func (t *tx) insertChunk(key int64, first, last int, c *packedChunk) chunkID {
	t.exec(`INSERT INTO chunks (session, first_seq, last_seq, size, data) VALUES (?, ?, ?, ?, ?)`, key, first, last, c.size, c.data)
	t.addText(key, last, c.size)
	return chunkID{key, int64(last), string(c.data[len(c.data)-sumLength:])}
}

func (t *tx) dropChunks(key int64) {
	t.dropTexts(key, 1, math.MaxInt32)
	t.exec(`DELETE FROM chunks WHERE session = ?`, key)
}

// run is the messages of a stored chunk that have yet to be decoded. It is good until
// its connection reads another.
type run struct {
	next, last int
	plain      []byte
}

// run returns the first chunk that clause selects, or else an empty run.
func (t *tx) run(clause string, args ...any) (r run, err error) {
	var data sql.RawBytes
	r.next = 1
	defer t.codec.shrink()
	err = t.each(`SELECT first_seq, last_seq, data FROM chunks `+clause, args, []any{&r.next, &r.last, &data}, func() error {
		r.plain, err = t.codec.unpack(data)
		if err != nil {
			return damagedAt("unpack", r.next, err)
		}
		if r.next < 1 || r.last < r.next || r.last-r.next >= len(r.plain) {
			return fmt.Errorf("%w: a chunk claims messages %d to %d", errDamaged, r.next, r.last)
		}
		return errEnough
	})
	return r, err
}

// Text is cleaned before it is stored, and need not be checked again.
var decoding, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()

// decode reads the next message into m, which may have only some of its fields.
func (r *run) decode(m any) (err error) {
	r.plain, err = decoding.UnmarshalFirst(r.plain, m)
	if err != nil {
		return damagedAt("decode", r.next, err)
	}
	r.next++
	return nil
}

// chunk returns the messages of the first chunk that clause selects, if any.
func (t *tx) chunk(clause string, args ...any) ([]session.Numbered, error) {
	r, err := t.run(clause, args...)
	if err != nil {
		return nil, err
	}
	messages := make([]session.Numbered, r.last-r.next+1)
	for i := range messages {
		messages[i].Seq = r.next
		if err := r.decode(&messages[i].Message); err != nil {
			return nil, err
		}
	}
	return messages, nil
}
