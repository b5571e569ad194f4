package wire

// Device is a browser or a program with a bearer of its own.
type Device struct {
	ID         string  `json:"id" doc:"Empty for the admin token, which is no paired device"`
	Name       string  `json:"name"`
	Role       string  `json:"role" enum:"admin,operator,read_only"`
	CreatedAt  float64 `json:"created_at,omitempty" doc:"When it was paired"`
	LastUsedAt float64 `json:"last_used_at,omitempty" doc:"When its latest request began"`
	Current    bool    `json:"current" doc:"Whether it is the caller"`
}

// DeviceList is every paired device, oldest first.
type DeviceList struct {
	Devices []Device `json:"devices"`
}

// DeviceEdit renames a device.
type DeviceEdit struct {
	Name string `json:"name" minLength:"1" maxLength:"64"`
}

// PairingRequest asks for a sign-in code.
type PairingRequest struct {
	Role string `json:"role" enum:"admin,operator,read_only"`
}

// Pairing is a single-use sign-in code, for POST /pair or the link /#pair=CODE.
type Pairing struct {
	Code      string   `json:"code" doc:"Eight hexadecimal digits. Case, spaces and dashes are ignored when it is typed"`
	ExpiresAt float64  `json:"expires_at"`
	Link      string   `json:"link,omitempty" doc:"PUBLIC_URL/#pair=CODE; absent if no public_url is set"`
	QR        []string `json:"qr" doc:"The link as a square QR code with its margin: one string per row, 1 for a dark module and 0 for a light one. Empty if there is no link"`
	Notice    string   `json:"notice,omitempty" doc:"Why there is no link, for a person"`
}
