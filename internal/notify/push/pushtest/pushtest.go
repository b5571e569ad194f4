// Package pushtest is a push service and a browser in one, on loopback. It checks
// and decrypts by the RFCs alone, and shares no code with the sender.
package pushtest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var b64 = base64.RawURLEncoding

// Push is a message that passed every check.
type Push struct {
	Header  http.Header
	Contact string // the token's sub
	Payload []byte
}

// Receiver holds one subscription. A push that breaks a rule fails the test.
type Receiver struct {
	Endpoint, P256dh, Auth string
	// Status, unless zero, is answered in place of taking a push.
	Status atomic.Int32

	t         testing.TB
	origin    string
	serverKey string
	key       *ecdh.PrivateKey
	secret    []byte
	pushes    chan Push
}

// New returns a subscription that is bound to an application server's public key.
func New(t testing.TB, serverKey string) *Receiver {
	t.Helper()
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	r := &Receiver{t: t, serverKey: serverKey, key: key, secret: []byte(rand.Text()[:16]), pushes: make(chan Push, 100)}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.origin, r.Endpoint = server.URL, server.URL+"/push/"+rand.Text()
	r.P256dh, r.Auth = b64.EncodeToString(key.PublicKey().Bytes()), b64.EncodeToString(r.secret)
	return r
}

// Next waits for a push.
func (r *Receiver) Next() Push {
	r.t.Helper()
	select {
	case p := <-r.pushes:
		return p
	case <-time.After(time.Minute):
		r.t.Fatal("no push arrived")
		return Push{}
	}
}

// Unread returns how many pushes Next has yet to give.
func (r *Receiver) Unread() int { return len(r.pushes) }

// ServeHTTP implements http.Handler.
func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if status := r.Status.Load(); status != 0 {
		w.WriteHeader(int(status))
		return
	}
	body, _ := io.ReadAll(request.Body) // a short one does not decrypt
	contact, badToken := r.verify(request.Header.Get("Authorization"))
	payload, badBody := r.decrypt(body)
	if err := errors.Join(checkRequest(request), badToken, badBody); err != nil {
		r.t.Errorf("refused a push: %v", err)
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	r.pushes <- Push{request.Header, contact, payload}
	w.WriteHeader(http.StatusCreated)
}

// checkRequest applies RFC 8030.
// maxBody is about what Mozilla's service takes for a phone, which is less than the standard's 4096 bytes.
const maxBody = 2800

func checkRequest(request *http.Request) error {
	for name, pattern := range map[string]string{
		"Content-Encoding": `^aes128gcm$`, "TTL": `^\d+$`, "Topic": `^[-\w]{0,32}$`, "Urgency": `^(|very-low|low|normal|high)$`,
	} {
		if value := request.Header.Get(name); !regexp.MustCompile(pattern).MatchString(value) {
			return fmt.Errorf("%s is %q", name, value)
		}
	}
	if request.Method != http.MethodPost || request.ContentLength > maxBody {
		return fmt.Errorf("it is a %s of %d bytes", request.Method, request.ContentLength)
	}
	return nil
}

var (
	vapid       = regexp.MustCompile(`^vapid t=([-\w]+)\.([-\w]+)\.([-\w]+), ?k=([-\w]+)$`)
	contactForm = regexp.MustCompile(`^(mailto:[^:]+@[^:]+|https://.+)$`)
)

// verify applies RFC 8292.
func (r *Receiver) verify(authorization string) (contact string, err error) {
	match := vapid.FindStringSubmatch(authorization)
	if match == nil || match[4] != r.serverKey {
		return "", fmt.Errorf("%q does not name the key %s", authorization, r.serverKey)
	}
	var parts [4][]byte
	for i := range parts {
		parts[i], err = b64.DecodeString(match[i+1])
		if err != nil {
			return "", err
		}
	}
	var token struct {
		Alg, Aud, Sub string
		Exp           int64
	}
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), parts[3])
	if err := errors.Join(err, json.Unmarshal(parts[0], &token), json.Unmarshal(parts[1], &token)); err != nil {
		return "", err
	}
	digest, signature := sha256.Sum256([]byte(strings.Join(match[1:3], "."))), parts[2]
	if len(signature) != 64 || !ecdsa.Verify(key, digest[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) {
		return "", errors.New("the token's signature is wrong")
	}
	if left := time.Until(time.Unix(token.Exp, 0)); token.Alg != "ES256" || token.Aud != r.origin ||
		left <= 0 || left > 24*time.Hour || !contactForm.MatchString(token.Sub) {
		return "", fmt.Errorf("the token says %+v", token)
	}
	return token.Sub, nil
}

// decrypt applies RFC 8291, and RFC 8188 to its one record.
func (r *Receiver) decrypt(body []byte) ([]byte, error) {
	const headerSize = 16 + 4 + 1 + 65
	if len(body) < headerSize || body[20] != 65 || len(body)-headerSize > int(binary.BigEndian.Uint32(body[16:])) {
		return nil, errors.New("the body is not one record under a P-256 key")
	}
	salt, theirs, record := body[:16], body[21:headerSize], body[headerSize:]
	public, err := ecdh.P256().NewPublicKey(theirs)
	if err != nil {
		return nil, err
	}
	shared, noShared := r.key.ECDH(public)
	material, noMaterial := hkdf.Key(sha256.New, shared, r.secret, "WebPush: info\x00"+string(r.key.PublicKey().Bytes())+string(theirs), 32)
	key, noKey := hkdf.Key(sha256.New, material, salt, "Content-Encoding: aes128gcm\x00", 16)
	nonce, noNonce := hkdf.Key(sha256.New, material, salt, "Content-Encoding: nonce\x00", 12)
	block, noBlock := aes.NewCipher(key)
	if err := errors.Join(noShared, noMaterial, noKey, noNonce, noBlock); err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}
	padded, err := gcm.Open(nil, nonce, record, nil)
	if err != nil {
		return nil, err
	}
	payload, last := bytes.CutSuffix(bytes.TrimRight(padded, "\x00"), []byte{2})
	if !last {
		return nil, errors.New("the record has no final delimiter")
	}
	return payload, nil
}
