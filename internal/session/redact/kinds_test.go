package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

// marked returns a sample as it is written, and with a Mark for each part between « and ».
func marked(sample string) (text, want string) {
	for {
		before, rest, found := strings.Cut(sample, "«")
		secret, after, _ := strings.Cut(rest, "»")
		text, want, sample = text+before+secret, want+before, after
		if !found {
			return text, want
		}
		want += Mark
	}
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// check wants exactly the marked parts hidden: in plain text, with either line ending,
// in a tool's input, and in output that holds JSON one or two layers deep.
func check(t *testing.T, samples ...string) {
	t.Helper()
	for _, sample := range samples {
		for _, newline := range []string{"\n", "\r\n"} {
			text, want := marked(strings.ReplaceAll("before\n"+sample+"\nafter it", "\n", newline))
			if got := Text(text); got != want {
				t.Errorf("text\n got %q\nwant %q", got, want)
				break
			}
			if got := JSON(quoted(text)); !sameString(got, want) {
				t.Errorf("input\n got %s\nwant %q", got, want)
				break
			}
			if got := Text(quoted(text)); got != quoted(want) {
				t.Errorf("escaped\n got %s\nwant %s", got, quoted(want))
				break
			}
			if got := Text(quoted(quoted(text))); got != quoted(quoted(want)) {
				t.Errorf("escaped twice\n got %s\nwant %s", got, quoted(quoted(want)))
				break
			}
		}
	}
}

func sameString(document, want string) bool {
	var got string
	return json.Unmarshal([]byte(document), &got) == nil && got == want
}

// generated is made up, and shaped like no vendor's token.
const generated = "Zq7Xw9Kp2Lm4Nv6Rt8Yb1Hc3Jd5Fg0Sa"

func TestDeclarations(t *testing.T) {
	check(t,
		`const dbPassword: string = «"hunter2"»;`,
		`private readonly apiKey?: string | undefined = «'two words'»;`,
		"const apiKey: string =\n  «\"hunter2\"»;",
		"const secret = «`hunter2`»;",
		`const DB_PASSWORD: &'static str = «"hunter2"»;`,
		`static TOKEN: &[u8; 7] = b«"hunter2"»;`,
		`let password: String = String::from(«"hunter2"»);`,
		`let password = r#«"hunter2"»#;`,
		`var dbPassword string = «"hunter2"»`,
		`const token auth.Token = «"hunter2"»`,
		`signingKey := []byte(«"hunter2"»)`,
		`db_password: Optional[str] = «"hunter2"»`,
		`API_TOKEN: Final = «"""hunter2"""»`,
		"secret = «'''"+strings.Repeat("long line\n", 50)+"'''»",
		`def connect(password: str = «"hunter2"», user: str = "app"):`,
		`val password: String? = «"hunter2"»`,
		`let apiKey: String! = «"hunter2"»`,
		`char password[16] = «"hunter2"»;`,
		`#define WIFI_PASS «"hunter2"»`,
		`public string Password { get; set; } = @«"hunter2"»;`,
		`Dim password As String = «"hunter2"»`,
		`config.setPassword(«"hunter2"»);`,
		`define('DB_PASSWORD', «'hunter2'»);`,
		`password = os.getenv("DB_PASSWORD", «"hunter2"»)`,
		`const secret = process.env.JWT_SECRET || «"hunter2"»;`,
		`password = «"a \" b"» # why`,
		`password = «")x9!"»`,
	)
}

func TestNames(t *testing.T) {
	check(t,
		"DB_PASS: «hunter2»", "  - SMTP_PW=«hunter2»", "ADMIN_PWD = «swordfish»", "PASS=«hunter2»", "DBPASS=«hunter2»", "db.pass=«hunter2»",
		`"MAIL_KEY": «"k"»,`, "MAPS_KEY_2: «abc»", "DB_PASSWORD_PROD=«hunter2»", "SECRET_FOR_MAIL=«hunter2»", "GITHUB_TOKEN_CI=«"+generated+"»",
		`auth: { user: "app", pass: «"hunter2"» }`, `dbPwd = «'hunter2'»`, `passWord: «"x"»`, "psk=«\"hunter22\"»",
		`mailKey: «"`+generated+`"»`, "get?key=«"+generated+"»&page=2", "client-key-data: «"+generated+"»",
		`{"auths": {"registry.example": {"auth": «"YXBwOmh1bnRlcjI="»}}}`, "_auth=«YXBwOmh1bnRlcjI=»",
		`bad token: «password:» «"hunter2"»`, "**Password:** «hunter2»", "**API key**: none, **token**: «hunter2»",
	)
}

func TestSettingsFiles(t *testing.T) {
	check(t,
		"POSTGRES_PASSWORD: «password»", "password: «correct horse battery» # staple", "password: «a&b;c,d»", "password = «swordfish»", "password: «john.doe»",
		"password: «Summer(2024»)", "{password: «swordfish», user: x}", "db: { user: app, password: «swordfish» }",
		"DB_PASS=«$uper$ecret1»", "DB_PASS=«;a&b=c»", "DB_PASS=${DB_PASS:-«hunter2»}", "DB_PASS ?= «hunter2»", "ENV DB_PASS «hunter2»",
		"db:\n  password: |\n    «one\n    two»\n  user: app",
		"- name: DB_PASS\n  value: «hunter2»", "  7\t- name: MAIL_KEY\n  8\t  value: «\"x\"»", `{"name": "DB_PASS", "value": «"hunter2"»}`,
		"machine example.com login app password «hunter2»", "machine build\n  login app\n  password «hunter2»",
		"  1\tmachine build\n  2\t  login app\n  3\t  password «hunter2»", "machine example.com password «hunter2» login app",
		"default login app password «hunter2»", "db.example:5432:shop:app:«hunter2»", "requirepass «hunter2»",
		"Server=db;Uid=app;Pwd=«hunter2»;Database=shop", "Driver=x;PWD=«{a;b}»;UID=app", "Server=db;Password=«p&ss»;User Id=app",
		"Server=db;PWD=«swordfish»;", "jdbc:mysql://db/shop?password=«hunter2»&user=app", "app:«hunter2»@tcp(db:3306)/shop",
		"CREATE USER app IDENTIFIED BY «'hunter2'»;", "ALTER ROLE app WITH PASSWORD «'hunter2'»;",
	)
}

func TestXML(t *testing.T) {
	check(t,
		"<password>«two words»</password>", "<db:Pass type=\"plain\">«hunter2»</db:Pass>", "<apiKey>\n  «hunter2»\n</apiKey>",
		"<secret>«"+strings.Repeat("long ", 90)+"one»</secret>",
		"<password><![CDATA[«a<b»]]></password>", `<user name="app" password=«"hunter2"»/>`, `<add key="DbPassword" value=«"hunter2"» />`,
		`<property name="connection.password">«hunter2»</property>`, "<key>Password</key>\n<string>«hunter2»</string>",
		"<name>db.password</name>\n<value>«hunter2»</value>", `<add connectionString="Server=db;Pwd=«hunter2»" />`,
	)
}

func TestCommands(t *testing.T) {
	check(t,
		"mysql -u root -p«hunter2» shop", "/usr/bin/mysqldump -h mongo -p«'a b'» shop > dump", "docker exec db mariadb -p«hunter2»; ls",
		`sh -c "mysql -h mysql -p«hunter2»"`, "mysql.exe -p«hunter2»", "mysql -u app \\\n  -p«hunter2»",
		"sshpass -p «hunter2» ssh -p 2222 host", "sshpass -p«hunter2» scp a b", "docker login -u app -p «\"a b\"» registry.example",
		"helm registry login -p «hunter2» x", "az login -p=«hunter2»", "mongosh -u app -p «hunter2»", "redis-cli -a «hunter2» ping",
		"sqlcmd -U sa -P «hunter2»", "ldapsearch -w «hunter2»", "unzip -P «hunter2» a.zip", "7z x -p«hunter2» a.7z",
		"openssl enc -passin pass:«hunter2»", "keytool -storepass «hunter2»", "smbclient -U app%«hunter2» //host/share",
		"curl -s \\\n  -u 'app:«a b»' host", "curl --user=app:«hunter2» host", "gh secret set NAME --body «hunter2»",
		"deploy --db-pass «hunter2»", "aws configure set aws_secret_access_key «hunter2»",
		`run(["mysql", "-u", "app", "-p«hunter2»"])`, `['sshpass', '-p', «'hunter2'», 'ssh']`, `["deploy", "--token", «"hunter2"»]`,
	)
}

func TestVendorTokens(t *testing.T) {
	for _, format := range tokenFormats {
		for prefix := range strings.FieldsSeq(format.prefixes) {
			body := strings.Repeat(generated, 2)
			check(t, "use «"+prefix+body[:format.length]+"».", "use "+prefix+body[:format.length-1]+" here")
		}
	}
	check(t, "bot123456789:«AA"+generated+"x»/send", "use «abc8Q"+"~"+generated+"» here")
}

func TestPrivateKeys(t *testing.T) {
	const (
		begin = "-----BEGIN RSA PRIVATE" + " KEY-----"
		end   = "-----END RSA PRIVATE" + " KEY-----"
		line  = generated + generated
	)
	check(t,
		"«"+begin+"\n"+line+"\nAb==\n"+end+"»",
		"«"+begin+" "+line+" "+line+" "+end+"» on one line",
		"«"+begin+"\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0123456789ABCDEF\n\n"+line+"\n"+end+"»",
		"  1\t«"+begin+"\n  2\t"+line+"\n  3\t"+end+"»",
		"a.pem:1:«"+begin+"\na.pem-2-"+line+"»",
		`pem = "«`+begin+`\n" +`+"\n"+`  "`+line+`\n" +`+"\n"+`  "`+end+`»"`,
		"«"+begin+"\n"+line+"\n"+line+"\nZq7X»\n(the rest is cut)",
		"«"+line+"\n"+line+"\nAb==\n"+end+"»",
		"It starts with "+begin+" and ParsePKCS1PrivateKey reads it.",
		"It starts with `"+begin+"`, has base64, and ends with `"+end+"`.",
		begin+"\n...\n"+end,
		"Look for "+begin+", as in\n«"+begin+"\n"+line+"\n"+end+"»",
	)
}

func TestOrdinaryCodeIsLeft(t *testing.T) {
	check(t,
		"interface Login { token: string; password?: string }", "def login(password: str, token: Optional[str] = None):",
		"fn login(password: &str, token: Option<String>) -> Token {", "func login(password string, token Token) error {",
		"token := lexer.Next()", "token = lexer.next()", "self.password = password", "connect(password=password, user=user)",
		"const token = await fetchToken();", "Password: cfg.Password,", "{ token: accessToken, key: id }", `password = os.environ["DB_PASSWORD"]`,
		"const apiKey = process.env.API_KEY;", `if token == nil || password == "" {`, "if token != other {", "Token::new(kind)", "tokens.map(token => token.text)",
		`name = input("Password: ")`, `log("token: " + token + "\n")`, `kind = ok ? "token" : "other"`, `<Field password={password} key={item.id} />`,
		"password: ${{ secrets.DB_PASSWORD }}", "DB_PASS=$DB_PASS", `TOKEN="$(cat file)"`, "API_KEY=<your-key>", "postgres://app:${DB_PASS}@db",
		"def read(name, pwd=None):", "function element(token: MarkedToken): Node {", `if token == "@":`, "passwd = passwd or ''", "user.password = password",
		`log("bad token: %r" % token)`, "const token = props.value",
		"TOKEN= make", "credentials:\n  file: a.json", "<password>${env.PASSWORD}</password>", `<label name="password">Password</label>`,
		`PRIMARY_KEY = "id"`, `key: "user_settings_v2"`, `cacheKey: "`+generated+`"`, `auth: "required"`, "SECRET_NAME=shop-db", "TOKEN_URL=https://example.com/a",
		"--- PASS: TestSHA256Sum (0.01s)", "pass: 12, fail: 0", "FIRST_PASS=1", "bypass=always", "compass: north", "pwd: /src/shop", "OLDPWD=/src",
		"mysql -u root -p shop", "mysql -P 3306", "docker run -p 8080:80 nginx", "docker run --name mysql -p3306:3306 mysql", "mkdir -p a && ssh -p 22 host",
		"find /var/lib/mysql -print", "sshpass -e ssh -p 22 host", "docker login --password-stdin -u app", `mysql -p"$DB_PASS"`, "mysql shop | tar -pxf a",
		"pip install sk-learn-compatible-estimators",
	)
}

func TestProseIsLeft(t *testing.T) {
	check(t,
		"The secret: it is only a cache.", "Use bearer authentication here.", "Pass the --token flag to log in.", "Run login <user> <password> first.",
		"The machine learning password reset is done.", "The default login and password are in the manual.", "Use mysql -p to be asked.",
		"Second pass: remove dead code.", "error: invalid token: expired", "The key: keep it simple.",
	)
}
