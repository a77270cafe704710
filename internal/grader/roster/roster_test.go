package roster

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/candyring/candyring/internal/fixture"
)

// filled gives 7.5 to the first of some people, each "name#id", 8.5 to the second, and so on.
func filled(content []byte, platform, people string, options Options) (file []byte, notes string) {
	options.Legacy = simplifiedchinese.GBK
	var class []Person
	var marks []Mark
	for i, person := range strings.Split(people, "|") {
		name, id, _ := strings.Cut(person, "#")
		class = append(class, Person{Name: name, ID: id, Platform: platform})
		marks = append(marks, Mark{i, 7.5 + float64(i), "a < b"})
	}
	plan, err := planFor(content, class, options)
	if err == nil {
		file, err = plan.Fill(marks)
	}
	if err != nil {
		return nil, err.Error()
	}
	notes = fmt.Sprint("of ", plan.Maximum, plan.Unclear)
	if plan.IsStrict {
		notes += " at most"
	}
	for i, c := range class {
		if !plan.Has(i) {
			notes += "; unknown " + c.Name
		}
	}
	for _, i := range plan.Kept(marks) {
		notes += "; kept " + class[i].Name
	}
	for _, s := range plan.Absent() {
		notes += "; absent " + s.Name + "#" + cmp.Or(s.Number, s.ID)
	}
	return file, notes
}

func planFor(content []byte, class []Person, options Options) (*Plan, error) {
	r, err := parse("r", content, options)
	if err != nil {
		return nil, err
	}
	if err := r.ChooseColumns(class); err != nil {
		return nil, err
	}
	var owners [][]*Student
	for _, p := range class {
		match := r.Find(p)
		if err := match.CheckRepeats(); err != nil {
			return nil, err
		}
		owners = append(owners, match.Owners)
	}
	return r.Plan(owners)
}

// optionsOf reads "column,flag=value,...".
func optionsOf(text string) (o Options) {
	parts := strings.Split(text, ",")
	o.Column = parts[0]
	for _, part := range parts[1:] {
		switch flag, value, _ := strings.Cut(part, "="); flag {
		case "overwrite":
			o.Overwrite = true
		case "sheet":
			o.Sheet = value
		case "id":
			o.IDColumn = value
		case "name":
			o.NameColumns = append(o.NameColumns, value)
		}
	}
	return o
}

const worksheet = "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed,Last modified (grade),Feedback comments\n"

// In a sheet, {old|new} is a place that must change.
var sheets = []struct{ platform, people, options, sheet, notes string }{
	{"moodle", "Ann Doe#11|Bo Roe#12|Cy#14", "", worksheet + "Participant 11,Ann Doe,,,{|7.5},20.00,Yes,-,{|a &lt; b}\nParticipant 12,Bo Roe,,,3.00,20.00,Yes,-,\nParticipant 13,Al,,,2.00,20.00,Yes,-,\n", "of 20 at most; unknown Cy; kept Bo Roe; absent Al#13"},
	{"moodle", "Ann#11|Bo#12", ",overwrite", worksheet + "Participant 11,Ann,,,7.50,20.00,Yes,-,Mine\nParticipant 12,Bo,,,{3.00|8.5},20.00,Yes,-,{Mine|a &lt; b}\n", "of 20 at most"},
	{"moodle", "Oak#37|Elm#38", "", worksheet + "Participant 37,Ann,,Ash,,9.00,Yes,-,\nParticipant 38,Al,,Ash,,9.00,Yes,-,\nParticipant 5,Bo,,Oak,{|7.5},9.00,Yes,-,x\nParticipant 6,Cy,,Oak,{|7.5},9.00,Yes,-,x", "of 9 at most; unknown Elm; absent Ann#37; absent Al#38"},
	{"moodle", "Team 1.1#7", "", worksheet + "Participant 5,Bo,,Team 11,,9.00,Yes,-,x\nParticipant 6,Cy,,Team 1.1,{|7.5},9.00,Yes,-,x", "of 9 at most; absent Bo#5"},
	// Neither a marker's name nor a partner's in the online text is a group.
	{"moodle", "Ann#11|Bo#12", "", "Identifier,Full name,Marker,Grade,Maximum grade,Online text\nParticipant 11,Ann,Bo,{|7.5},9.00,Bo\nParticipant 12,Bo,Ann,{|8.5},9.00,Ann\n", "of 9 at most"},
	// Moodle reads 7,5 as 7 unless the language has a decimal comma, so the mark follows the maximum.
	{"moodle", "参与者#11", "", "识别码,状态,成绩,最高成绩,允许更改成绩,最后修改（教师）,评语反馈\r\n参与者11,已交,{|\"7,5\"},\"9,00\",是,-,{|a &lt; b}\r\n", "of 9 at most"},
	{"moodle", "Ann#11", "", "Identifier,Full name,Grade,Scale,Grade can be changed,Last modified (grade)\nParticipant 11,Ann,,\"No\nYes\",Yes,-\n", "on a scale"},
	{"moodle", "Ann#11", "", worksheet + "Participant 11,Ann,,,{|7.5},\"1,000.00\",Yes,-,x", "of 1000 at most"},
	{"moodle", "Ann#1|Bo#2", "HW", "No,Name,HW\n1,Bo,{|8.5}\n2,Ann,{|7.5}\n", "of 0"},
	{"canvas", "doeann#11|roebo#12", ",overwrite", "Student;ID;SIS User ID;Section;Candy (311);Current Score\n    Points Possible;;;;8,00;(read only)\nDoe, Ann;11;12;A;{|7,5};1\nRoe, Bo;12;11;A;ex;1\nPoe, Cy;13;;A;;\nStudent, Test;99;;A;;\n", "of 8; kept roebo; absent Poe, Cy#13"},
	{"canvas", "ann#11", "Candy", "Student,ID,Section,Candy (311)\nPoints Possible,,,\"1,000\"\nAnn,11,A,{|7.5}\n", "of 01,000"},
	{"canvas", "doeann#11", "Quiz", "Student,ID,Section,Candy (311)\nAnn,11,A,\n", `no header is "Quiz"`},
	{"canvas", "doeann#11", "Lab", "Student,ID,Section,Lab (1),Lab (2)\nAnn,11,A,,\n", "several headers"},
	{"canvas", "doeann#512|roebo#513", "HW", "No,Name,HW\n512,Cy Poe,\n513,Bo Roe,{|8.5}\n514,Ann Doe,{|7.5}\n", "of 0; absent Cy Poe#"},
	{"blackboard", "MVale#MVale", "candy", "\"Last Name\"\t\"First Name\"\t\"Username\"\t\"Candy [Total Pts: 20 Score] |6\"\n\"Poe\"\t\"Cy\"\t\"cpoe\"\t\"\"\n\"Vale\"\t\"Mira\"\t\"mvale\"\t{\"Needs Grading\"|\"7.5\"}\n", "of 20; absent Poe Cy#cpoe"},
	{"brightspace", "Mira Vale#48213|Al Poe#2018", "Candy", "OrgDefinedId,Last Name,First Name,Candy Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator\n#2017,Vale,Mira,{|7.5},#\n#2018,Poe,Cy,,#\n", "of 20; unknown Al Poe; absent Poe Cy#2018"},
	{"plain", "a_0012345|b_0012346", "Mark", "Class 2,\n\nNo,Name{|,Mark}\n12344,Al \"Big\" Poe{|,}\n12345,Ann{|,7.5}\n 0012346{|,,8.5}\n", `of 0; absent Al "Big" Poe#12344`},
	{"plain", "王伟|林小禾", "分数", "姓名,分数\r王伟,\r王伟,\r林 小禾,{-|8.5}\r李四,", "of 0; unknown 王伟; absent 王伟#; absent 王伟#; absent 李四#"},
	{"plain", "Ann|Cy|Li", "HW", "Course:,C,Tutor:,Wu\nName,Partner{|,,,HW}\nAnn,Cy{|,,,7.5}\nBo,{|,,,}\nCy,{|,,,8.5}\nLi,Li{|,,,9.5}\n", "of 0; absent Bo#"},
	{"plain", "Ann|Li", "HW", "Wer,Mit\nAnn,Li\nLi,Ann\n", "give --name-column"},
	{"plain", "Ann|Li", "HW,name=Mit", "Wer,Mit,HW\nAnn,Li,{|8.5}\nLi,Ann,{|7.5}\n", "of 0"},
	// These only look like Moodle's worksheet.
	{"plain", "计科2301张三", "实验(20%),overwrite", "学号,姓名,性别,年级,实验(20%),备注\n计科2301,张三,男,2023,{|7.5},病假\n", "of 0"},
	{"plain", "Ann", "HW", "ID,Name,HW,Year,Sex,Tutor (s),Notes\nS1001,Ann,{|7.5},2,f,Wu,\n", "of 0"},
	{"plain", "100003|李四", "HW", "学号,姓名,学号,姓名\n100001,张三,100003,王明\n100002,李四,100004,赵六\n", "give each student a row"},
	{"plain", "100001", "HW", "Name:,Student ID:{|,HW}\nAnn,100001{|,7.5}\n", "of 0"},
	{"plain", "100001", "HW", "Name,Lab 1\nStudent ID,Name{|,HW}\n100001,Ann{|,7.5}\n", "of 0"},
	{"plain", "100001", "1", "序号,学号{|,1}\n1,100001{|,7.5}\n", "of 0"},
	{"plain", "100001", "实验1", "学号,平时,\n,实验1,实验2\n100001,{|7.5},\n", "of 0"},
	{"plain", "a_100001", "作业2", "课程,C,教师,吴\n学号,姓名{|,,,作业2}\n100001,林{|,,,7.5}\n3,合计{|,,,}\n", "of 0"},
	{"plain", "100001", "实验1", "学号,实验1报告{|,实验1}\n100001,90{|,7.5}\n", "of 0"},
	{"plain", "100001|100002", "Mark", "No,Mark\n100001,{|7.5}\n100002,ill\n", "of 0; kept 100002"},
	{"plain", "1001|2023010001", "Mark", "ID,Mark\n1001.0,{|7.5}\n2.023010001E9,{|8.5}\n", "of 0"},
	{"plain", "a_100001", "Mark", "No,Partner,Mark\n100001,100002,\n100002,100001,\n", "give --id-column"},
	{"plain", "a_100001", "Mark,id=partner", "No,Partner,Mark\n100001,100002,\n100002,100001,{|7.5}\n", "of 0; absent #100002"},
	{"plain", "a_100001", "Mark", "\nID,Mark\r\n100001,\r\n\r\n100001,\n", "row 3 (100001) and row 5 (100001) have the same id"},
	{"plain", "b_100001", "Mark", "No,Name,Mark\n100002,a,\n", "matches nobody"},
	{"plain", "a_100001|b_100002", "Mark", "100001,a,\n100002,b,\n", "no header row"},
	{"plain", "a_100001", "No", "No,Mark\n100001,\n", "holds who the students are"},
	{"plain", "a_100001", "", "No,Mark\n100001,\n", `give --column and one of its headers: "No", "Mark"`},
	{"plain", "a_100001", "Mark,sheet=A", "No,Mark\n100001,\n", "leave out --sheet"},
	{"plain", "a_100001", "Mark", "No,Mark\n100001,\"open\n100002,\n", "line 2"},
}

func version(sheet string, which int) string {
	var text strings.Builder
	for part := range strings.SplitSeq(sheet, "}") {
		before, both, _ := strings.Cut(part, "{")
		text.WriteString(before + append(strings.Split(both, "|"), "")[which])
	}
	return text.String()
}

func TestOnlyOurCellsChange(t *testing.T) {
	encodings := []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), simplifiedchinese.GBK}
	for _, test := range sheets {
		for _, e := range encodings {
			encode := func(which int) []byte {
				return fixture.Must(e.NewEncoder().Bytes([]byte(version(test.sheet, which))))(t)
			}
			got, notes := filled(encode(0), test.platform, test.people, optionsOf(test.options))
			isRefusal := !strings.HasPrefix(test.notes, "of ")
			if isRefusal && (got != nil || !strings.Contains(notes, test.notes)) || !isRefusal && (notes != test.notes || !bytes.Equal(got, encode(1))) {
				t.Errorf("%s in %v: %s\n%q", test.people, e, notes, got)
				break
			}
		}
	}
}

func TestWhoseEntryItIs(t *testing.T) {
	const roster = "ID,Name\n2026010101,王芳\n2026010102,王芳芳\n2026010103,李明\n2026010104,李明\n3,Ann O'Doe\n4,Mary Ann Roe\n5,Mary Roe\n6,Lab\nk17,José Núñez\n7,Li Nan\n8,Lin An\n"
	r := fixture.Must(parse("r", []byte(roster), Options{IDColumn: "ID"}))(t)
	fixture.Check(t, r.ChooseColumns([]Person{{Name: "王芳", Platform: Plain}}))
	for name, want := range map[string]string{
		"王芳(1)": "2026010101", "20260302_2026010101": "2026010101", "王芳芳": "2026010102", "王芳的作业": "2026010101 in part",
		"2026010103王芳": "2026010101 or 2026010103", "2026010199王芳": "2026010101", "120260101019": "",
		"李明": "2026010103 or 2026010104", "李明2026010104": "2026010104",
		"3": "3", "hw_3": "", "3_odoe_ann": "3", "ODOE-ANN": "3", "odoeann": "3", "ann": "",
		"roe mary ann": "4", "mary_roe_final": "5", "lab": "6", "lab_3": "", "lab_6": "6",
		"Li Nan": "7", "linan": "7 or 8", "hw_K17": "k17", "k170": "", "Jose\u0301 Nu\u0301n\u0303ez": "k17",
	} {
		match := r.Find(Person{Name: name, Platform: Plain})
		var ids []string
		for _, s := range match.Shown {
			ids = append(ids, s.ID)
		}
		got := strings.Join(ids, " or ") + map[bool]string{true: " in part"}[match.IsPartial]
		if got != want || (match.Owners != nil) != (len(ids) == 1) {
			t.Errorf("%s: got %q and the owners %v, want %q", name, got, match.Owners, want)
		}
	}
}

func workbook(t *testing.T, sheets map[string][][]any) *excelize.File {
	book := excelize.NewFile()
	fixture.Check(t, book.SetCellValue("Sheet1", "A1", "Notes"))
	for _, name := range slices.Sorted(maps.Keys(sheets)) {
		fixture.Must(book.NewSheet(name))(t)
		for i, row := range sheets[name] {
			fixture.Check(t, book.SetSheetRow(name, fmt.Sprint("A", i+1), &row))
		}
	}
	return book
}

// filledBook returns the rows of the sheets A and B, and the notes.
func filledBook(t *testing.T, book *excelize.File, people, options string) string {
	file, notes := filled(fixture.Must(book.WriteToBuffer())(t).Bytes(), Plain, people, optionsOf(options))
	if file == nil {
		return notes
	}
	got := fixture.Must(openXLSX(file))(t)
	return fmt.Sprint(fixture.Must(got.GetRows("A"))(t), fixture.Must(got.GetRows("B"))(t), " ", notes)
}

func TestAllOfAWorkbooksSheetsAreTheRoster(t *testing.T) {
	sections := workbook(t, map[string][][]any{"A": {{"Class 2"}, {"No", "Mark"}, {202301010512}}, "B": {{"No"}, {"0012345"}}})
	classes := workbook(t, map[string][][]any{"A": {{"ID", "Name"}, {1, "Ann"}, {2, "Bo"}}, "B": {{"ID", "Name"}, {2, "Cy"}}})
	labs := workbook(t, map[string][][]any{"A": {{"No", "Mark"}, {100001, 3}}, "B": {{"No", "Mark"}, {100001}}})
	for _, test := range []struct {
		book                  *excelize.File
		people, options, want string
	}{
		{sections, "202301010512|0012345", "Mark", "[[Class 2] [No Mark] [202301010512 7.5]] [[No Mark] [0012345 8.5]] of 0"},
		{classes, "Ann|2", "Mark", "[[ID Name Mark] [1 Ann 7.5] [2 Bo]] [[ID Name Mark] [2 Cy]] of 0; unknown 2; absent Bo#2; absent Cy#2"},
		{classes, "Ann", "Mark", "of 0; absent Bo#2; absent Cy#2"},
		{labs, "100001", "Mark", "are one student; give --sheet"},
		{labs, "100001", "Mark,sheet=b", "[[No Mark] [100001 3]] [[No Mark] [100001 7.5]] of 0"},
		{labs, "100001", "Mark,sheet=C", `it has "Sheet1", "A", "B"`},
	} {
		if got := filledBook(t, test.book, test.people, test.options); !strings.HasSuffix(got, test.want) {
			t.Errorf("%s: got %s", test.options, got)
		}
	}
}

func TestFormulasAndMergedCellsStay(t *testing.T) {
	book := workbook(t, map[string][][]any{"A": {{"No", "Mark", "Sum"}, {100001, nil, 40}, {100002}, {100003}, {100004}}, "B": {}})
	fixture.Check(t, book.SetCellFormula("A", "C2", "40+B2"))
	fixture.Check(t, book.SetCellFormula("A", "B3", `""`))
	fixture.Check(t, book.MergeCell("A", "B4", "B5"))
	const want = "[[No Mark Sum] [100001 7.5 40] [100002 ] [100003] [100004]] [] of 0; kept 100002; kept 100003; absent #100004"
	if got := filledBook(t, book, "100001|100002|100003", "Mark"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsNoRosterIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		"\xD0\xCF\x11\xE0": "old format", "PK\x03\x04": "xlsx", "N\x00o\x00": "byte order mark", "\xba\xc5,a": "--name-encoding",
		"\uFEFFa,\xff": "written back", strings.Repeat("a", maxBytes+1): "at most 16 MiB",
	} {
		if _, err := parse("r", []byte(content), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.9q: %v", content, err)
		}
	}
}

func FuzzFillingChangesOneCell(f *testing.F) {
	for _, test := range sheets {
		f.Add(version(test.sheet, 0), uint8(1), uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, row, column uint8) {
		for _, platform := range []string{Moodle, Canvas, Plain} {
			filled([]byte(text), platform, "Ann#11|Bo|a_100001", Options{Column: "M"})
		}
		before := &csvFile{encoding: unicode.UTF8, text: strings.ToValidUTF8(text, "?"), separator: ','}
		if before.split(false) != nil || int(row) >= len(before.rows) {
			return
		}
		after := &csvFile{separator: ',', text: string(fixture.Must(before.save([]change{{row: int(row), column: int(column), text: `a,"b`}}))(t))}
		fixture.Check(t, after.split(false))
		want := before.rows
		want[row] = append(want[row], make([]string, max(0, int(column)+1-len(want[row])))...)
		want[row][column] = `a,"b`
		if !slices.EqualFunc(after.rows, want, slices.Equal) {
			t.Errorf("got %q, want %q", after.rows, want)
		}
	})
}
