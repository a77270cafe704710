package socket

import "testing"

func TestTheSpellingsOfAServersAddress(t *testing.T) {
	for given, want := range map[string]string{
		"h:1": "h:1 ", "h:1/": "h:1 ", "[::1]:1": "[::1]:1 ", "http:1": "http:1 ", "dns:1": "dns:1 ", "unix:a/": "unix:a/ ", "unix:///a": "unix:///a ",
		"http://h:1": "h:1 http", "HTTPS://H:1/": "H:1 https", "https://[::1]": "[::1]:443 https", "http://h/": "h:80 http", "dns:///h:1/": "h:1 ",
		"": "", "h": "", "dns:///h": "", "dns://8.8.8.8/h:1": "", "grpc://h:1": "", "http://h:1/solve": "", "http://u:p@h:1": "", "http://h:99999": "", "https://": "",
	} {
		addr, scheme, err := ServerAddress(given)
		if err == nil && addr+" "+scheme != want || err != nil && want != "" {
			t.Errorf("%q gave %q, %q and %v", given, addr, scheme, err)
		}
	}
}

func FuzzServerAddress(f *testing.F) {
	f.Add("https://[::1]/")
	f.Add("dns:///h:1")
	f.Fuzz(func(t *testing.T, given string) {
		if addr, _, err := ServerAddress(given); err == nil {
			if _, _, err := SplitAddress(addr); err != nil {
				t.Errorf("%q gave %q: %v", given, addr, err)
			}
		}
	})
}
