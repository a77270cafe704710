package submission

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/grader/build"
)

// describe returns "name#id:files" for each contestant, with the reason for the files if they cannot be read.
func describe(t *testing.T, paths ...string) string { return describeAs(t, "", paths...) }

func describeAs(t *testing.T, platform string, paths ...string) string {
	class, err := FromDownloads(t.Context(), paths, Options{Platform: platform})
	if errors.Is(err, ErrAmbiguous) {
		return "ambiguous"
	}
	if err != nil {
		return "error"
	}
	defer class.Close()
	var got []string
	for _, s := range class.Submissions {
		contents, err := s.Read(t.Context())
		err = cmp.Or(err, contents.Unread)
		content := strings.Join(append(slices.Sorted(maps.Keys(contents.Needed)), contents.Others...), ",")
		if failure, ok := errors.AsType[*build.Failure](err); ok {
			content = "CE " + failure.Findings[0].Names[0] + ": " + failure.Findings[0].Detail
		} else if err != nil {
			content = "NOT_RUN"
			if errors.Is(err, errPastLimit) {
				content += strings.TrimPrefix(err.Error(), errPastLimit.Error())
			}
		}
		got = append(got, strings.TrimSuffix(s.Name+"#"+s.ID, "#")+":"+content)
	}
	for _, message := range class.Messages {
		if strings.HasPrefix(message, "note: ") {
			got = append(got, "note")
		}
	}
	return strings.Join(got, " | ")
}

// Each file holds its own name, so one whose name has "main(" is a program.
func TestWhoIsAContestant(t *testing.T) {
	const early, late = "_attempt_2026-03-02-09-54-07", "_attempt_2026-03-02-21-04-07"
	for names, want := range map[string]string{
		"s10.c|s2/src/main.c|s2/a.h|s1.PY|readme.txt|.x.c|__MACOSX/s2/._main.c": "s1:s1.PY | s2:a.h,src/main.c | s10:s10.c | note",
		"a.c|a.py|a/b.c|report.docx|lib.jar":                                    "a:b.c | a:a.c | a:a.py | note | note",
		"a/main.py|a/venv/x.py|a/.idea/y.py|a/CMakeFiles/z.c|a/._b.py|b/.c":     "a:main.py | b:.c",
		"a.c|a.h|a.doc|b.c.txt":                                                 "a:a.c,a.h,a.doc | b:b.c.txt",
		"readme.txt":                                                            "error",

		// Plain names with ids.
		"2023010103_王五.c|2023010103_王五.doc|2023010105-钱七.doc|2023010105-钱七.pdf":        "2023010103_王五#2023010103:2023010103_王五.c,2023010103_王五.doc | 2023010105-钱七#2023010105:2023010105-钱七.doc,2023010105-钱七.pdf",
		"20260301_ann.c|20260301_bob.c|20260301_notes.txt|123456_654321.c":             "123456_654321:123456_654321.c | 20260301_ann:20260301_ann.c | 20260301_bob:20260301_bob.c | note",
		"100001.doc|~$100001.doc|.100002.c.swp|100002.c|._100002.c|.100003/a.c|.git/a": ".100003#100003:a.c | 100001#100001:100001.doc | 100002#100002:100002.c",

		// Wrappers.
		"class/a/main(.c|class/main(.c|.DS_Store":                       "a:main(.c | main(:main(.c",
		"x/class/a.py|x/class/b.py|readme.txt":                          "a:a.py | b:b.py | note",
		"s07/main(.c|s07/util.c|s07/util.h|readme.txt":                  "s07:main(.c,util.c,util.h | note",
		"class/100001.c|class/100002.doc":                               "100001#100001:100001.c | 100002#100002:100002.doc",
		"class/doe_11_901_a.c":                                          "doe#11:a.c",
		"x/A_1_assignsubmission_file/a.c|y/B_2_assignsubmission_file_b": "A#1:a.c | B#2:b",
		"class/a.py|class/b.py|list_20260302.xlsx":                      "a:a.py | b:b.py | list_20260302#20260302:list_20260302.xlsx",
		"100001/a.py|100001/b.py|100002.doc":                            "100001#100001:a.py,b.py | 100002#100002:100002.doc",
		"x/2024001-ann.c|x/2024002-bob.c|cy.c":                          "2024001-ann#2024001:2024001-ann.c | 2024002-bob#2024002:2024002-bob.c | cy:cy.c",
		"ann/a_20260301.c|ann/b_20260302.c|cy.c":                        "ann:a_20260301.c,b_20260302.c | cy:cy.c",
		"a/main.py|a/my/pyvenv.cfg|a/my/bin/rst.py|a/lib/util.py|b.c":   "a:lib/util.py,main.py,my/pyvenv.cfg | b:b.c",

		// Moodle.
		"A B_7_assignsubmission_file_/main.c":                                                                     "A B#7:main.c",
		"A B_7_assignsubmission_file/a.c|A B_7_assignsubmission_onlinetext/onlinetext.html":                       "A B#7:a.c,onlinetext.html",
		"张伟_12_assignsubmission_file_a_1_2_b.c|张伟_3_assignsubmission_file_x.docx|张伟_12_assignsubmission_file_u.h": "张伟#3:x.docx | 张伟#12:a_1_2_b.c,u.h",
		"Default group_assignsubmission_file_a.c|Default group_assignsubmission_file_a.h":                         "Default group:a.c,a.h",
		". Rahul_15_assignsubmission_file/a.c|._. Rahul_15_assignsubmission_file|late_1_2_b.c":                    ". Rahul#15:a.c | late_1_2_b:late_1_2_b.c",

		// Canvas.
		"doe_4_90_Main-1.java|roe_LATE_5_91_a.c-1.txt|roe_LATE_5_92_a-2.h":      "doe#4:Main-1.java,Main.java | roe#5:a-2.h,a.c.txt,a.h",
		"old_late_6_1_7_8_x.c|typed_1_7_text.html|LATE_anon_Ab3xZ_9_a.py":       "anon#Ab3xZ:a.py | old#6:7_8_x.c | typed_1#7:text.html",
		"doe_ann101_question_5_91_a.py|doe_ann101_question_6_92_b.py":           "doe_ann#101:a.py,b.py",
		"_102_question_5_93_a.c|doe_11_901_question_1_2_a.c":                    "102#102:a.c | doe#11:question_1_2_a.c",
		"team_101_4715_90215_a.c|team_102_4716_90217_a.c":                       "team_101#4715:a.c | team_102#4716:a.c",
		"oak_1_4715_90215_a.c|elm_4716_90217_a.c|doe_4717_90218_1_a.c":          "doe#4717:1_a.c | elm#4716:a.c | oak_1#4715:a.c",
		"oak_1_4715_90215_a.c|doe_41_901_2023010103_a.c|roe_4717_90218_1_a.c":   "doe#41:2023010103_a.c | oak_1#4715:a.c | roe#4717:1_a.c",
		"doe_11_901_ main(.c|doe_11_902_util.c|doe_11_903_a.docx":               "doe#11: main(.c,util.c,a.docx",
		"a_1_91_a.py|a_1_92_b.py|b_2_93_a.py|c_3_94_a.py":                       "a#1:a.py,b.py | b#2:a.py | c#3:a.py",
		"li_2024_1_a.c|wang_2024_1_a.c":                                         "li_2024_1_a:li_2024_1_a.c | wang_2024_1_a:wang_2024_1_a.c",
		"lab_3_1001_ main(.c|lab_3_1002_b.py|c.c|d.c":                           "c:c.c | d:d.c | lab_3_1001_ main(:lab_3_1001_ main(.c | lab_3_1002_b:lab_3_1002_b.py",
		"x_1_1_a.py|x_1_2_b.py|x_2_3_a.py|x_2_4_b.py|x_3_5_a.py|c.c|100001.doc": "ambiguous",

		// Blackboard.
		"Lab_3_m_vale" + early + "_old.c|Lab_3_m_vale" + late + "_a.c|Lab_3_20231001" + early + "_b.c": "20231001#20231001:b.c | m_vale#m_vale:a.c",
		"L_m" + early + "_a.c|L_m" + late + "_a.pdf":                                                   "m#m:a.pdf | note",
		"Lab_3_mvale" + early + "_a.c":                                                                 "mvale#mvale:a.c",

		// Brightspace.
		"4-9 - Mira Vale - Mar 2, 2026 1154 AM/old.c|4-9 - Mira Vale - Mar 2, 2026 104 PM/a.c|index.html":         "Mira Vale#4:a.c | note",
		"7-9 - Oak - Bo - Dec 31, 2026 1159 PM - old.c|7-9 - Oak - Cy - Jan 1, 2027 1201 AM - my - a.c":           "Oak - Cy#7:my - a.c",
		"4-9 - Zoé - 2 mars 2026 1154/a.c|4-9 - Zoé - 3 March, 2026 954 PM/b.c|5-9 - Bo - 3 March, 2026 2154/c.c": "Bo#5:c.c | Zoé#4:a.c,b.c",

		"a/main.c>../b/main.c|b/main.c|c/main.c>real.txt|c/real.txt": "a:CE main.c: a link that leads out of the submission | b:main.c | c:main.c,real.txt",
	} {
		for _, pack := range []func(*testing.T, ...string) string{fixture.Folder, fixture.Zip, fixture.Tar} {
			path := pack(t, strings.Split(names, "|")...)
			if got := describe(t, path); got != want {
				t.Errorf("%s of %s:\n got %s\nwant %s", filepath.Base(path), names, got, want)
			}
		}
	}
}

func packed(t *testing.T, files map[string]string) string {
	return fixture.CustomTar(t, func(w *tar.Writer) {
		for name, content := range files {
			fixture.AddToTar(t, w, name, content)
		}
	})
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestThePlatformCanBeGiven(t *testing.T) {
	path := fixture.Zip(t, "doe_11_901_a.py", "doe_11_902_b.py", "c.c")
	same(t, describeAs(t, "canvas", path), "c:c.c | doe#11:a.py,b.py")
	same(t, describeAs(t, "plain", fixture.Zip(t, "doe_11_901_a.c")), "doe_11_901_a:doe_11_901_a.c")
}

func TestAModuleIsNoSecondProgram(t *testing.T) {
	path := packed(t, map[string]string{"doe_11_901_a.py": "from util import f", "doe_11_902_util-1.py": ""})
	same(t, describe(t, path), "doe#11:a.py,util-1.py,util.py")
}

func TestBlackboardsReceiptGivesTheName(t *testing.T) {
	const attempt = "_attempt_2026-03-02-21-04-07"
	path := packed(t, map[string]string{
		"L_s_1" + attempt + ".txt": "\ufeffName: Mira (Mia) Vale (s_1)\r\nAssignment: L\r\n", "L_s_2" + attempt + "_a.c": "",
		"L_s_3" + attempt + ".txt": "姓名：王五 (s_3)\n",
	})
	same(t, describe(t, path), "Mira (Mia) Vale#s_1:L_s_1"+attempt+".txt | s_2#s_2:a.c | 王五#s_3:L_s_3"+attempt+".txt")
}

func TestALaterDownloadReplacesTheSamePerson(t *testing.T) {
	first := fixture.Zip(t, "A_1_assignsubmission_file/old.c", "B_2_assignsubmission_file/a.c", "c.c")
	later := fixture.Folder(t, "A_1_assignsubmission_file/new.c", "X_2_assignsubmission_file/a.c", "c.c")
	same(t, describe(t, first, later), "A#1:new.c | B#2:a.c | c:c.c | c:c.c | X#2:a.c | note")
	same(t, describe(t, first, later+"/A_1_assignsubmission_file"), "A#1:new.c | B#2:a.c | c:c.c | note")
}

func TestALoneArchiveMayBeTheDownload(t *testing.T) {
	inFolder := func(names ...string) string { return filepath.Dir(fixture.Zip(t, names...)) }
	same(t, describe(t, inFolder("A_1_assignsubmission_file/a.c", "B_2_assignsubmission_file/a.c")), "A#1:a.c | B#2:a.c")
	same(t, describe(t, inFolder("draft.py", "final.py")), "root:root.ZIP/draft.py,root.ZIP/final.py")
}

func TestDownloadsInsideADownload(t *testing.T) {
	zipOf := func(names ...string) string { return string(fixture.Must(os.ReadFile(fixture.Zip(t, names...)))(t)) }
	sections := packed(t, map[string]string{
		"x.zip": zipOf("A_1_assignsubmission_file/a.c"), "y.zip": zipOf("y/B_2_assignsubmission_file/b.c"), "cy.zip": zipOf("a.py", "b.py"),
	})
	same(t, describe(t, sections), "A#1:a.c | B#2:b.c | cy:cy.zip/a.py,cy.zip/b.py")
	const ann, bob = "ann_41_71_a.py", "bob_42_72_a.py"
	same(t, describe(t, packed(t, map[string]string{ann: ann, bob: bob, "all.zip": zipOf(ann, bob)})), "ann#41:a.py | bob#42:a.py")
}

func TestWhatWeCannotUnpackIsNoFaultOfAContestant(t *testing.T) {
	zipOf := func(header zip.FileHeader) string {
		var b bytes.Buffer
		w := zip.NewWriter(&b)
		fixture.Must(w.CreateRaw(&header))(t)
		fixture.Check(t, w.Close())
		return b.String()
	}
	const deflate64, encrypted = 9, 1
	locked := zipOf(zip.FileHeader{Name: "a.c", Flags: encrypted})
	same(t, describe(t, fixture.Save(t, "class.zip", []byte(locked))), "a:NOT_RUN")
	path := packed(t, map[string]string{"a.zip": zipOf(zip.FileHeader{Name: "a.c", Method: deflate64}), "b.zip": locked})
	same(t, describe(t, path), "a:NOT_RUN | b:CE b.zip/a.c: it needs a password; unpack the archive first")
}

// FuzzNames holds every reading to one promise: an entry that may hold a program is in some submission,
// unless it is hidden or an earlier attempt.
func FuzzNames(f *testing.F) {
	f.Add("team_1_4715_90215_a.c", "doe_ann101_question_5_91_a.py")
	f.Add("L_m_attempt_2026-03-02-21-04-07_a.c", "4-9 - M - Mar 2, 2026 104 PM - a.c")
	f.Add("A_7_assignsubmission_file_a.c", "100001.c.txt")
	f.Fuzz(func(t *testing.T, first, second string) {
		file := files.Regular(os.Args[0])
		entries := []*entry{fileEntry(first, file), fileEntry(second, file)}
		for _, p := range platforms {
			labels := p.read(entries)
			r := new(Class).readAs(p, labels, entries)
			mayBeLeftOut := slices.ContainsFunc(entries, func(e *entry) bool { return e.isHidden() || !new(Class).mayHoldWork(e) })
			isOnePerson := len(labels) == 2 && labels[entries[0]].key == labels[entries[1]].key
			if !mayBeLeftOut && !isOnePerson && len(r.submissions()) != 2 {
				t.Errorf("%s gives %d contestants", p.name, len(r.submissions()))
			}
		}
	})
}

func TestFilesThatAreNamedByThemselves(t *testing.T) {
	document := fixture.Save(t, "c.docx", fixture.Must(os.ReadFile(fixture.Zip(t, "word/a.c")))(t))
	dir := fixture.Folder(t, "a.c", "b_1_2_x.c", "b_1_3_y.h", "d.go")
	paths := append(fixture.Must(filepath.Glob(dir+"/*"))(t), document)
	if got := describe(t, paths...); got != "a:a.c | b#1:x.c,y.h | c:c.docx | d:d.go" {
		t.Errorf("got %s", got)
	}
}

func TestAnEmptyFolderAndALinkToOtherFilesOnDisk(t *testing.T) {
	secret := fixture.Folder(t, "answers.c")
	dir := fixture.Folder(t, "a/main.c>"+secret+"/answers.c", "b/src>"+secret, "mine>"+secret)
	fixture.Check(t, os.Mkdir(dir+"/empty", 0o777))
	if got := describe(t, dir); got != "a:CE main.c: a link that leads out of the submission | b: | empty: | mine:answers.c" {
		t.Errorf("got %s", got)
	}
}

func TestInnerArchivesAndTheirLimits(t *testing.T) {
	packed := func(files map[string][]byte) []byte {
		return fixture.Must(os.ReadFile(fixture.CustomTar(t, func(w *tar.Writer) {
			for name, content := range files {
				fixture.AddToTar(t, w, name, string(content))
			}
		})))(t)
	}
	zipped := fixture.Must(os.ReadFile(fixture.Zip(t, "../../w/main.c", "w/main.exe")))(t)
	nested := func(depth int) []byte {
		content := zipped
		for range depth - 1 {
			content = packed(map[string][]byte{"in.rar": content})
		}
		return content
	}
	several := func(count int, name string, content []byte) []byte {
		files := map[string][]byte{}
		for i := range count {
			files[fmt.Sprint(i, name)] = content
		}
		return packed(files)
	}
	bomb := fixture.Must(os.ReadFile(fixture.CustomTar(t, func(w *tar.Writer) {
		fixture.Check(t, w.WriteHeader(&tar.Header{Name: "x", Size: maxUnpacked + 1}))
	})))(t)
	for want, content := range map[string][]byte{
		"a.zip/w/main.c,a.zip/w/main.exe":                      zipped,
		"a.zip/in.rar/in.rar/w/main.c":                         nested(maxNesting),
		"NOT_RUN: a.zip/in.rar/in.rar/in.rar: archives are":    nested(maxNesting + 1),
		"CE a.zip: a damaged":                                  zipped[:len(zipped)-9],
		"NOT_RUN: a.zip: more than 512 MiB":                    bomb,
		"NOT_RUN: a.zip/19.zip: more than 20 archives":         several(maxArchives, ".zip", zipped),
		"NOT_RUN: a.zip/200.h: more than 200 sources":          several(maxSources+1, ".h", nil),
		"NOT_RUN: a.zip/1.c: more than 4 MiB of sources and h": several(2, ".c", bytes.Repeat([]byte("x"), maxSourceBytes/2+1)),
	} {
		got := describe(t, fixture.Save(t, "class", packed(map[string][]byte{"a.zip": content, "b.c": nil})))
		if !strings.HasPrefix(got, "a:"+want) || !strings.HasSuffix(got, " | b:b.c") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
