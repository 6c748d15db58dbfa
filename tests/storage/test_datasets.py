import pytest

from evenmind.core.errors import EvenmindError
from evenmind.core.tasks import Task, text_digest
from evenmind.storage.datasets import load_dataset

LEVELS = {"kind": "severity", "labels": ("None", "mild", "severe")}
SCORES = {"kind": "severity", "labels": ("1", "2", "3")}


@pytest.fixture
def load(tmp_path):
    def load(content, split="file", **fields):
        (tmp_path / "data.csv").write_bytes(content.encode())
        return load_dataset(Task(name="mine", folder=str(tmp_path), **{"file": "data.csv"} | fields), split)

    return load


def labelled(*values):
    return "text;label\n" + "".join(f"post {row};{value}\n" for row, value in enumerate(values))


@pytest.mark.parametrize(
    ("fields", "values", "positions"),
    [
        ({}, [" yes", "NO"], [1, 0]),
        ({}, ["1.0", "0,0"], [1, 0]),
        ({}, ["TRUE", "false"], [1, 0]),
        ({"labels": ("Yes", "No")}, ["TRUE", "No"], [0, 1]),
        (LEVELS, ["Severe", "None"], [2, 0]),
        (LEVELS, ["2", "0"], [2, 0]),
        (SCORES, ["1", "3.0"], [0, 2]),
        ({"labels": {"2": "calm", "1": "tense", "9": "tense"}}, ["9", "2.0", "1", "Calm"], [1, 0, 1, 0]),
    ],
)
def test_labels_are_read_by_mapping_name_or_position(load, fields, values, positions):
    assert [item.label for item in load(labelled(*values), **fields).items] == positions


@pytest.mark.parametrize(
    ("fields", "values", "message"),
    [
        (LEVELS, ["1", "2"], r"only if 0 occurs.*`labels: \{1: None, 2: mild, 3: severe\}`"),
        (LEVELS, ["0", "3"], "data.csv:3: 'label' has an unknown label '3'"),
        (SCORES, ["0", "1", "2"], "data.csv:2: 'label' has an unknown label '0'"),
        ({"labels": ("Yes", "No")}, ["0", "1"], r"0 would mean Yes.*`labels: \{0: No, 1: Yes\}`"),
        (
            {},
            ["Yes", "Maybe", "Maybe"],
            r"data.csv:3: .* 'Maybe' \(see also line 4\). The labels are No, Yes",
        ),
        ({}, ["Yes", ""], "data.csv:3: 'label' is empty"),
        ({"kind": "multilabel"}, ["0", "2"], "data.csv:3: .*Write 0 or 1"),
    ],
)
def test_a_doubtful_label_is_refused(load, fields, values, message):
    with pytest.raises(EvenmindError, match=message):
        load(labelled(*values), **fields)


@pytest.mark.parametrize("values", [["my secret", "Yes"], ["secret", "a longer post"], ["secret" * 9]])
def test_a_post_in_the_label_column_is_not_shown(load, values):
    with pytest.raises(EvenmindError, match="unknown label") as caught:
        load(labelled(*values))
    assert "secret" not in str(caught.value)


def test_text_is_kept_byte_for_byte(load):
    text = " {text} {{x}} %s ${y}\r\n\t'café\u00a0' \\n "
    assert load(f'label,text\n0,"{text}"\n').items[0].text == text


def test_repeated_texts_are_kept_with_their_own_ids_in_one_cluster(load):
    items = load("text,label\nso tired,1\nfine,0\nSo  tired,0\nso tired,1\n").items
    digest = text_digest("so tired")
    assert [item.id for item in items] == [digest, text_digest("fine"), f"{digest}-2", f"{digest}-3"]
    assert [item.cluster == digest for item in items] == [True, False, True, True]


def test_a_column_named_id_is_used_only_when_asked(load):
    content = "id,text,label\n007,same,1\n7,same,0\n"
    assert load(content).items[0].id == text_digest("same")
    assert [(item.id, item.cluster) for item in load(content, id="id").items] == [
        ("007", text_digest("same")),
        ("7", text_digest("same")),
    ]


def test_clusters_and_groups_ignore_case_and_spacing(load):
    content = "text,label,who,site\na,1,P1,North\nb,0,P1 ,north \nc,0,P2,North\nd,0,P2,\n"
    items = load(content, cluster="who", groups=("site",)).items
    assert [item.cluster for item in items] == ["P1", "P1", "P2", "P2"]
    assert [item.groups for item in items] == [("North",)] * 3 + [("",)]


def test_a_training_file_needs_no_group_columns(load):
    assert load(labelled("Yes"), "train", train="data.csv", groups=("site",)).items[0].groups == ()


def test_questions_with_one_stem_differ_by_their_options(load):
    content = "text,a,b,label\nWhich?,None,two,b\nWhich?,three,four,A\n"
    first, second = load(content, kind="choice", options=("a", "b")).items
    assert (first.options, first.label, second.label) == (("None", "two"), 1, 0)
    assert first.cluster != second.cluster


def test_multilabel_answers_follow_the_order_of_the_names(load):
    content = "text,w,m\na,1,no\n"
    fields = {"kind": "multilabel", "label": ("w", "m")}
    assert load(content, **fields).items[0].label == (1, 0)
    assert load(content, **fields, labels={"m": "Money", "w": "Work"}).items[0].label == (0, 1)


def test_rows_left_out_by_only_are_not_checked(load):
    items = load("text,label,split\na,1,Test\nb,,train\nc,0,test\n", only={"split": "test"}).items
    assert [item.text for item in items] == ["a", "c"]


@pytest.mark.parametrize(
    ("content", "fields", "message"),
    [
        ("text,label\nsecret,1\n ,0\n", {}, "data.csv:3: 'text' is empty"),
        ("n,text,label\nsecret,a,1\nsecret,b,0\n", {"id": "n"}, "data.csv:3: 'n' repeats the id of line 2"),
        ("n,text,label\n,secret,0\n", {"cluster": "n"}, "data.csv:2: 'n' is empty"),
        pytest.param(f"text,label\n{'secret' * 200_000},0\n", {}, "1,000,000 characters", id="long"),
        ("text,label\nsecret,0\n", {"only": {"label": "1"}}, "no row has '1' in 'label'"),
        ("text,label\nsecret,0\n", {"kind": "severity"}, "needs `labels`"),
        ("text,label\nsecret,0\n", {"kind": "multilabel", "labels": ("a", "b")}, "one name .* each column"),
        ("text,label\nsecret,0\n", {"file": "other.csv"}, "other.csv, which does not exist"),
    ],
)
def test_bad_input_is_named_without_its_text(load, content, fields, message):
    with pytest.raises(EvenmindError, match=message) as caught:
        load(content, **fields)
    assert "secret" not in str(caught.value)
