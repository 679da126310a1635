from support import named, write

from sorter.intake.scanner import photos_in


def test_a_listing_for_classify_has_the_videos_that_are_no_part_of_a_photo(tmp_path):
    write(tmp_path, named("a.jpg", "a.mov", "b.mp4", "b.xmp", "c_HEVC.MOV", "notes.txt"))
    assert list(photos_in(str(tmp_path))) == [f"{tmp_path}/a.jpg"]
    with_videos = list(photos_in(str(tmp_path), videos=True))
    assert with_videos == [f"{tmp_path}/a.jpg", f"{tmp_path}/b.mp4"]
