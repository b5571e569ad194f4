package hook

import (
	"crypto/ecdh"
	"crypto/hpke"
	"encoding/json"
	"path/filepath"
)

// publicKey seals text for one process, whose privateKey is never written down. So what
// is sealed passes through a file, and can be read only while that process lives.
type publicKey []byte

// privateKey opens what its publicKey has sealed. The zero key opens nothing.
type privateKey struct{ key hpke.PrivateKey }

func kem() hpke.KEM { return hpke.DHKEM(ecdh.X25519()) }

func newKeys() (privateKey, publicKey, error) {
	key, err := kem().GenerateKey()
	if err != nil {
		return privateKey{}, nil, err
	}
	return privateKey{key}, key.PublicKey().Bytes(), nil
}

// seal returns value, encrypted. If k is no key it returns nil: the text is then left out.
func (k publicKey) seal(value any) []byte {
	key, err := kem().NewPublicKey(k)
	if err != nil {
		return nil
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil
	}
	sealed, _ := hpke.Seal(key, hpke.HKDFSHA256(), hpke.AES128GCM(), nil, text) // nil with an error
	return sealed
}

// open reports whether sealed was meant for k, and if so decodes it.
func (k privateKey) open(sealed []byte, into any) bool {
	if k.key == nil || sealed == nil {
		return false
	}
	text, err := hpke.Open(k.key, hpke.HKDFSHA256(), hpke.AES128GCM(), nil, sealed)
	return err == nil && json.Unmarshal(text, into) == nil
}

func (f folder) keyFile() string { return filepath.Join(string(f), "daemon.key") }

// daemonKey returns the key of the latest daemon, or nil.
func (f folder) daemonKey() (key publicKey) {
	if readJSON(f.keyFile(), &key) != nil {
		return nil
	}
	return key
}
