package audit

import (
	"encoding/json/v2"
	"strings"
	"testing"
)

// The secrets are assembled here, so that no scanner takes this file for a leak.
var (
	filler   = strings.Repeat("aB3x", 16)
	keyLine  = strings.Repeat("aB3+Xy/Z", 8)
	awsKey   = "AKIA" + strings.Repeat("Q7", 8)
	keyBegin = "-----BEGIN RSA PRIVATE " + "KEY-----"
	keyEnd   = "-----END RSA PRIVATE " + "KEY-----"
)

// wantMasked checks a text in which « and » enclose the secrets.
func wantMasked(t *testing.T, mask func(string) string, marked string) {
	t.Helper()
	wantReplaced(t, mask, Mask, marked)
}

func wantReplaced(t *testing.T, mask func(string) string, with, marked string) {
	t.Helper()
	pieces := strings.Split(strings.ReplaceAll(marked, "»", "«"), "«")
	text := strings.Join(pieces, "")
	for i := 1; i < len(pieces); i += 2 {
		pieces[i] = with
	}
	if got, want := mask(text), strings.Join(pieces, ""); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWellKnownForms(t *testing.T) {
	for _, marked := range []string{
		"id=«" + awsKey + "»\naws_secret_access_key = «" + filler[:40] + "»\n",
		`{"a":"x\n«ghp_` + filler[:36] + `»","b":"«github_pat_` + filler + `»"}`,
		"«sk-ant-api03-" + filler + "» «sk-proj-" + filler + "» «sk-" + filler[:48] + "»",
		"«sk_live_" + filler[:24] + "» «xoxb-1234-" + filler[:24] + "» «AIza" + filler[:35] + "»",
		"«glpat-" + filler[:20] + "» «npm_" + filler[:36] + "» «hf_" + filler[:34] + "» «pypi-AgE" + filler + "»",
		"«eyJ" + filler + ".eyJ" + filler + "." + filler + "»",
		"postgres://app:«p@ss:word»@db:5432/x redis://:«pw»@cache",
		"Authorization: Bearer «" + filler + "»",
		"before\n" + keyBegin + "\r\n«" + filler + "»\r\n«" + filler + "»\r\n«AbCd1234==»\r\n" + keyEnd + "\r\nafter",
		`{"private_key":"` + keyBegin + `\n«` + filler + `»\n«AbCd==»\n` + keyEnd + `\n"}`,
		"     1\t" + keyBegin + "\n     2\t«" + filler + "»\n",
		"k.pem:8:«" + filler + "»\nk.pem:9:«AbCd»\nk.pem:10:" + keyEnd,
		"@@ -1,3 +1,2 @@\n+«" + filler + "»\n-«AbCd==»\n-" + keyEnd,
		"k.pem:8:«" + keyLine + "»", // no marker is in view
		"«" + keyLine + "aB3xyz»\r\n«" + filler[:44] + "»\r\n",
		`k.json:1:…Ab\n«` + keyLine + `»\nCd…`,

		"-----BEGIN CERTIFICATE-----\n" + keyLine + "\n",
		strings.Repeat("0a", 32) + "\n" + strings.Repeat("src/Ab12/example", 4) + "\n",
		"password = os.Getenv(name)\ntoken: string",
		"disk-" + filler + " task-management-and-other-long-words sk-learn",
		"http://localhost:8080/a@b postgres://app:${PASSWORD}@db git@example.com:a/b",
		"commit " + filler + "; Bearer TOKEN",
	} {
		wantMasked(t, maskSecrets, marked)
	}
}

func TestTheLogAlsoMasksByName(t *testing.T) {
	for _, marked := range []string{
		`DB_PASSWORD=«hunter2» API_KEY="«two words»" ./run --token «abc» --client-secret=«x»; ls`,
		`curl -u admin:«hunter2» -H 'Authorization: Basic «YTpi»' -H "X-Api-Key: «abc»" 'http://x/?access_token=«abc»&page=2'`,
		`echo '{"password": "«abc»"}'`,
		`export GITHUB_TOKEN=«ghp_` + filler + `»`,
		`SECRET_KEY_BASE=«a» MYSQL_PWD=«b» mysql -uroot -p«c» db; sshpass -p «d» ssh -p 22 x; mkdir -p y; docker login -u me -p «e»`,
		`git commit -m "rename the token parser" && grep -r password src`,
	} {
		wantMasked(t, maskForLog, marked)
	}
}

func TestCutLeavesNoPartOfASecret(t *testing.T) {
	got := loggable(strings.Repeat("x", 90)+" "+awsKey+strings.Repeat(" y", 9000), 100)
	if strings.Contains(got, "AKIA") || !strings.HasSuffix(got, "... (18111 bytes)") || len(got) > 120 {
		t.Errorf("got %s", got)
	}
}

func FuzzMask(f *testing.F) {
	f.Add("a://b:c@d " + awsKey + " --token x")
	f.Add(keyBegin + "\n" + filler + "\nAbCd\n" + keyEnd)
	f.Fuzz(func(t *testing.T, text string) {
		maskForLog(text)
		text = strings.ToValidUTF8(text, "?")
		masked := maskSecrets(text)
		if strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Errorf("the lines moved: %q", masked)
		}
		if short := shortenMasks(masked); len(short) > len(text) {
			t.Errorf("it grew to %q", short)
		}
		encoded, _ := json.Marshal([]any{text, 1.50, nil})
		var decoded []any
		if err := json.Unmarshal(rewriteJSON(encoded, maskSecrets), &decoded); err != nil || decoded[0] != masked {
			t.Errorf("as JSON it became %v: %v", decoded, err)
		}
	})
}
