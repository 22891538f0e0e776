import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gumption import InputError
from gumption.vision import read_annotations

CAR = [20, 10, 40, 30]
EXPECTED = {"my a.jpg": [CAR], "b.PNG": []}


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


def pictures(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in EXPECTED:
        Image.new("L", (200, 100)).save(Path(folder, name))


def boxes(*arguments, **options):
    found = read_annotations(*arguments, **options).pictures
    return {each.file.name: np.round(each.boxes, 6).tolist() for each in found}


def coco(name="file_name", notes="annotations", **changes):
    return json.dumps(
        {
            "images": [{"id": number, name: file} for number, file in enumerate(EXPECTED)],
            "categories": [
                {"id": n, "name": c} for n, c in enumerate(("Person", "Car", "DontCare"))
            ],
            notes: [
                {"image_id": 0, "category_id": 1, "bbox": CAR} | changes,
                {"image_id": 1, "category_id": 0, "bbox": [1, 2, 3, 4]},
                {"image_id": 1, "category_id": 2, "bbox": [5, 6, 7, 8]},
                {"image_id": 1, "category_id": 1, "bbox": [9, 9, 9, 9], "iscrowd": 1},
            ],
        }
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("img/my a.jpg 1 20 10 40 30\nimg/b.PNG 0", "utf-8"),
        ("img\\my a.jpg\t1\t20 10  40 30 \r\n\r\nimg\\b.PNG 0\r\n", "utf-16"),
        ('My cars\n# note\n"img/my a.jpg",1,20,10,40,30\nimg/b.PNG,0,,,,', "utf-8-sig"),
        ("C:\\Users\\me\\img\\my a.jpg 1 20.0 10 40 30\nC:\\Users\\me\\img\\b.PNG", "utf-8"),
    ],
)
def test_info_dat_as_people_save_it(text, encoding):
    pictures("set/img")
    images = "set/img" if text.startswith("C:") else None
    assert boxes(write("set/info.dat", text, encoding), images=images) == EXPECTED
    assert boxes("set", images=images) == EXPECTED


def test_bg_txt_is_relative_to_itself_or_to_here():
    pictures("set/img")
    for folder in ("img", "set/img"):
        listed = read_annotations(write("set/bg.txt", "\n".join(f"{folder}/{n}" for n in EXPECTED)))
        assert (len(listed.pictures), listed.has_boxes) == (2, False)


@pytest.mark.parametrize(
    ("file", "folder", "keys"),
    [
        ("annotations/instances_val2017.json", "val2017", ()),
        ("train/_annotations.coco.json", "train", ()),
        ("export/result.json", "export/images", ()),
        ("annotations/test.json", "test", ("filename", "annotation")),
    ],
)
def test_coco_in_its_usual_layouts(file, folder, keys):
    pictures(folder)
    assert boxes(write(file, coco(*keys)), "car") == EXPECTED
    ignored = read_annotations(file, "car").pictures[1].ignored
    assert ignored.tolist() == [[5, 6, 7, 8], [9, 9, 9, 9]]


def test_a_class_is_never_guessed():
    pictures(".")
    write("set.json", coco())
    with pytest.raises(InputError, match=r"Car, Person.*--label"):
        read_annotations("set.json")
    with pytest.raises(InputError, match="Did you mean Car"):
        read_annotations("set.json", "cars")
    assert boxes("set.json", "car, person")["b.PNG"] == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    "line",
    [
        "1 0.2 0.25 0.2 0.3",
        "1.0\t0,2\t0,25\t0,2\t0,3\r\n\r\n",
        "1,.2,.25,.2,.3,0.98",
        "1 0.1 0.1 0.3 0.1 0.3 0.4 0.2 0.4",
    ],
)
def test_yolo_beside_its_pictures(line):
    pictures("set")
    write("set/my a.txt", f"0 0.5 0.5 0.1 0.1\n{line}")
    write("set/b.txt", "")
    assert boxes("set", "1") == EXPECTED
    write("set/classes.txt", "person\ncar\n")
    assert boxes("set", "Car") == boxes("set", "1") == EXPECTED


@pytest.mark.parametrize("source", ["set", "set/images/train", "set/labels/train", "set/train.txt"])
def test_yolo_in_twin_folders(source):
    pictures("set/images/train")
    write("set/labels/train/my a.txt", "1 0.2 0.25 0.2 0.3")
    write("set/data.yaml", "train: images/train\nnames:\n  0: person\n  1: car\n")
    write("set/train.txt", "./images/train/my a.jpg\n./images/train/b.PNG")
    assert boxes(source, "car") == EXPECTED


def test_pascal_voc():
    pictures("set/JPEGImages")
    edges = "<xmin>20</xmin><ymin>10</ymin><xmax>60</xmax><ymax>40</ymax>"
    car = f"<annotation><object><name>car</name><bndbox>{edges}</bndbox></object></annotation>"
    write("set/Annotations/my a.xml", car)
    assert boxes("set") == EXPECTED


def test_a_missing_picture_is_named_and_the_rest_are_kept():
    pictures(".")
    found = read_annotations(write("info.dat", "gone.jpg 0\nb.PNG 0"))
    assert len(found.pictures) == 1
    assert "gone.jpg" in found.skipped[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("info.dat", "b.PNG 0\nb.PNG 2 1 2 3 4", "line 2: after the picture"),
        ("info.dat", "b.PNG 1 1 2 -3 4", "line 1: a box is"),
        ("info.dat", "b.PNG 1 1 2 nan 4", "line 1: a box is"),
        ("info.dat", "b 1 1 2 3 4", "line 1 does not begin"),
        ("info.dat", "gone.jpg 0", "--images"),
        ("info.dat", "", "no pictures"),
        ("b.txt", "0 20 10 40 30", "line 1: YOLO's numbers are shares"),
        ("b.txt", "\ncar 0.2 0.1 0.4 0.3", "line 2: a YOLO box"),
        ("b.xml", "<annotation>", "not valid XML"),
        ("info.dat", "b.PNG 1 200 2 3 4", "200x100, and its box 200 2 3 4 lies outside"),
        ("info.dat", "b.PNG 1 1 2 1e308 4", "lies outside"),
        ("info.dat", "b.PNG 1 0.1 0.2 0.3 0.4", "needs pixels"),
        ("annotations.json", "[1]", "COCO's format"),
        ("annotations.json", '{"images": []}', "'annotations' is missing"),
        ("annotations.json", coco(image_id=7), "annotation 1 is for image 7"),
        ("annotations.json", coco(bbox=[1, 2, 3]), "annotation 1: a box is"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_place(name, text, message):
    pictures("set")
    write(f"set/{name}", text)
    with pytest.raises(InputError, match=message):
        read_annotations("set")


@pytest.mark.parametrize("text", ["names: " + "[" * 700, "names: [car]\nmade: 2020-13-45"], ids=len)
def test_a_faulty_list_of_names_is_refused(text):
    pictures("set")
    write("set/b.txt", "0 0.2 0.25 0.2 0.3")
    write("set/data.yaml", text)
    with pytest.raises(InputError, match="not valid YAML"):
        read_annotations("set")


@pytest.mark.parametrize(
    ("width", "height", "fits"), [(200, "100.0", True), (0, 0, True), (100, 200, False)]
)
def test_a_picture_that_was_resized_or_turned_since_its_labels_is_left_out(width, height, fits):
    content = json.loads(coco())
    content["images"][0] |= {"width": width, "height": height}
    box = "<bndbox><xmin>20</xmin><ymin>10</ymin><xmax>60</xmax><ymax>40</ymax></bndbox>"
    size = f"<size><width>{width}</width><height>{height}</height></size>"
    write("voc/my a.xml", f"<annotation>{size}<object><name>car</name>{box}</object></annotation>")
    write("coco/annotations.json", json.dumps(content))
    for folder in ("coco", "voc"):
        pictures(folder)
        assert boxes(folder, "car") == (EXPECTED if fits else {"b.PNG": []})
        assert fits or "labelled as 100x200" in read_annotations(folder, "car").skipped[0]
