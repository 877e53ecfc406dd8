use super::*;
use tapline_screen::{Frame, Marks, Picture, Point, render_screenshot};

const SECRET: [i32; 4] = [101, 503, 707, 611];

/// White, with `ink` all over [`SECRET`], at `1 / shrink` of the screen's size.
fn picture(ink: u8, shrink: u32) -> Picture {
    let size = Size { width: SIZE.width / shrink, height: SIZE.height / shrink };
    let mut rgba = vec![255; (size.width * size.height * 4) as usize];
    let [left, top, right, bottom] = SECRET.map(|at| at as usize / shrink as usize);
    for start in (top..bottom).map(|y| y * size.width as usize) {
        rgba[(start + left) * 4..(start + right) * 4].fill(ink);
    }
    Picture { size, rgba: rgba.into() }
}

#[test]
fn a_point_on_the_picture_is_that_spot_on_the_screen() {
    for (screen, picture) in [
        ((1080, 2400), (576, 1280)),
        ((2400, 1080), (720, 324)),
        ((1080, 1920), (720, 1280)),
        ((480, 800), (480, 800)),
    ] {
        let frame = Frame::picture(Size { width: screen.0, height: screen.1 });
        assert_eq!(frame.size(), Size { width: picture.0, height: picture.1 });
        let spot = frame.to_screen(Point { x: picture.0 as i32 / 4, y: picture.1 as i32 / 2 });
        assert!(spot.x.abs_diff(screen.0 as i32 / 4) <= 2 && spot.y.abs_diff(screen.1 as i32 / 2) <= 2);
    }
    assert_eq!(Frame::pixels(SIZE).to_screen(Point { x: 7, y: 9 }), Point { x: 7, y: 9 });
}

#[test]
fn no_pixel_of_a_secret_reaches_the_jpeg() {
    let plain = screen(vec![field("Name", "", SECRET)]);
    let login = screen(vec![Node { password: true, ..field("Password", "", SECRET) }]);
    for (shrink, marks) in [(1, Marks::None), (1, Marks::Numbers), (2, Marks::Target(SECRET.into()))] {
        let leaks = |screen: &Screen, hidden: &[Rect]| {
            let [a, b] =
                [0, 200].map(|ink| render_screenshot(&picture(ink, shrink), screen, marks, hidden).unwrap());
            assert_eq!((a.width, a.height, &a.jpeg[..2]), (576, 1280, &[0xff, 0xd8][..]));
            a != b
        };
        assert!(leaks(&plain, &[]) && !leaks(&login, &[]) && !leaks(&plain, &[SECRET.into()]));
    }
}

#[test]
fn each_kind_of_mark_shows() {
    let screen = screen(vec![button("OK", SECRET)]);
    let [none, numbers, target] = [Marks::None, Marks::Numbers, Marks::Target(SECRET.into())]
        .map(|marks| render_screenshot(&picture(0, 2), &screen, marks, &[]).unwrap());
    assert!(none != numbers && none != target && numbers != target);
}

#[test]
fn a_picture_that_does_not_fit_is_refused() {
    let (screen, whole) = (screen(vec![]), picture(0, 4));
    let short = Picture { rgba: whole.rgba.slice(4..), ..whole.clone() };
    assert!(render_screenshot(&short, &screen, Marks::None, &[]).unwrap_err().en.contains("broken"));
    let turned = Picture { size: Size { width: 600, height: 270 }, ..whole };
    assert!(
        render_screenshot(&turned, &screen, Marks::None, &[SECRET.into()]).unwrap_err().en.contains("turned")
    );
}

#[test]
fn an_area_is_plain_unless_something_is_drawn_in_it() {
    let mut rgba = vec![250; 4 * 10 * 10];
    rgba[4 * (3 * 10 + 7)] = 0;
    let picture = Picture { size: Size { width: 10, height: 10 }, rgba: rgba.into() };
    let areas = [(0, 0, 7, 10), (5, 4, 30, 30), (5, 2, 9, 5), (20, 20, 30, 30)];
    let plain = areas.map(|(left, top, right, bottom)| picture.is_plain(Rect::new(left, top, right, bottom)));
    assert_eq!(plain, [true, true, false, false]);
}

#[test]
fn a_photo_is_turned_upright() {
    let stored = render_screenshot(&picture(0, 1), &screen(vec![]), Marks::None, &[]).unwrap().jpeg;
    let turn_right =
        b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let photo = Picture::decode(&[&stored[..2], turn_right, &stored[2..]].concat()).unwrap();
    assert_eq!(photo.size, Size { width: 1280, height: 576 });
    let red_at = |x: usize, y: usize| photo.rgba[(y * 1280 + x) * 4];
    assert!(red_at(980, 200) < 16 && red_at(300, 200) > 240);
}
