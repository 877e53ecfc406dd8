use super::*;
use tapline_screen::read_dump;

pub const DUMP: &str = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation='0'>
  <node package='com.android.systemui' bounds='[0,0][1080,100]'>
    <node text='9:41' bounds='[0,0][100,100]'/><node content-desc='Battery 80%' bounds='[900,0][1000,100]'/>
  </node>
  <node package='notes' bounds='[0,0][1080,2400]'>
    <node text='Tom &amp; 杰瑞&#10;&#128512; a/>b' clickable='true' enabled='false' bounds='[0,200][1080,300]'/>
    <node text='inverted' bounds='[0,500][1080,400]'/><node text='empty' bounds=''/>
    <node class='android.widget.EditText' text='Title' hint='Title' bounds='[0,600][1080,700]'/>
    <node class='android.widget.EditText' text='hunter2' password='true' hint='PIN' bounds='[0,800][1080,900]'/>
  </node>
</hierarchy>";

#[test]
fn every_way_of_saving_a_dump_reads_the_same() {
    let utf16: Vec<u8> = format!("\u{feff}{DUMP}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let bare = DUMP.split_once('\n').unwrap().1;
    let texts = [
        DUMP.into(),
        DUMP.replace('\n', "\r\n"),
        DUMP.replace('\'', "\""),
        format!("\u{feff}\n{DUMP}\n"),
        bare.into(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let tree = read_dump(&bytes).unwrap();
        assert!(!format!("{tree:?}").contains("hunter2"));
        let screen = Screen::new(tree);
        assert_eq!(
            screen.text(),
            "1 Tom & 杰瑞 😀 a/>b [disabled]\n2 Title [field]\n3 PIN [password filled]\n4 9:41 | Battery 80%"
        );
        assert_eq!((screen.package(), screen.tree().size), ("notes", SIZE));
    }
}

#[test]
fn appium_names_tags_by_class() {
    let xml = "<hierarchy width='1080' height='2400'><android.widget.EditText text='hi' content-desc='Say' bounds='[0,0][500,100]'/></hierarchy>";
    let screen = Screen::new(read_dump(xml.as_bytes()).unwrap());
    assert_eq!((screen.text(), screen.tree().size), ("1 Say [field] hi", SIZE));
}

#[test]
fn rubbish_and_excess_are_refused_with_the_reason() {
    for (input, reason) in [
        (String::new(), "not whole XML"),
        ("ERROR: could not get idle state.".into(), "not whole XML"),
        (DUMP[..200].into(), "not whole XML"),
        ("<html><body/></html>".into(), "no <hierarchy>"),
        ("<!DOCTYPE a [<!ENTITY b 'c'>]><hierarchy/>".into(), "not whole XML"),
        ("<node text='/>'><!-- </node> -->".repeat(10_000), "200 levels"),
        (format!("<hierarchy>{}</hierarchy>", "<node/>".repeat(20_000)), "20000 nodes"),
        (format!("<hierarchy>{}</hierarchy>", "<!---->".repeat(20_000)), "20000 nodes"),
        (format!("<hierarchy>{}</hierarchy>", "<node/>".repeat(101)), "100 windows"),
        (format!("<node {}/>", String::from_iter((0..101).map(|n| format!("a{n}='' ")))), "100 attributes"),
        (format!("<node></{}>", "a".repeat(9999)), "not whole XML"),
        (" ".repeat(17 << 20), "16 MB"),
    ] {
        let error = read_dump(input.as_bytes()).unwrap_err().en;
        assert!(error.contains(reason) && error.contains("uiautomator dump") && error.len() < 400, "{error}");
    }
}

#[test]
fn the_deepest_dump_allowed_is_read() {
    let (open, close) = ("<node text='a' bounds='[0,0][9,9]'>".repeat(199), "</node>".repeat(199));
    let tree = read_dump(format!("<hierarchy>{open}{close}</hierarchy>").as_bytes()).unwrap();
    assert_eq!(tree.nodes().count(), 199);
    assert!(Screen::new(tree).shows("a"));
}

#[test]
fn a_fingerprint_follows_content_only() {
    let with = |on, handle, time| {
        let mut tree = tree(vec![Node { handle, ..switch(200, on, true) }]);
        tree.generation = handle.into();
        tree.windows.push(window(WindowKind::System, text(time, [0, 0, 1080, 100])));
        tree.fingerprint()
    };
    assert_eq!(with(true, 1, "9:41"), with(true, 2, "9:42"));
    assert_ne!(with(true, 1, "9:41"), with(false, 1, "9:41"));
}

#[test]
fn blank_means_nothing_in_the_window_in_front() {
    let mut unread = tree(vec![]);
    unread.windows[0].root = None;
    unread.windows.push(window(WindowKind::System, text("9:41", [0, 0, 1080, 100])));
    let locked = Tree { windows: vec![window(WindowKind::System, text("Swipe up", WHOLE))], ..tree(vec![]) };
    assert!(Tree::default().is_blank() && tree(vec![]).is_blank() && unread.is_blank());
    assert!(!tree(vec![text("Hi", WHOLE)]).is_blank() && !locked.is_blank());
}

#[test]
fn only_an_indeterminate_indicator_is_a_spinner() {
    let (round, wide) = ([0, 0, 90, 90], [0, 0, 900, 20]);
    for (class, state, bounds, spins) in [
        ("ProgressBar", "", round, true),
        ("ProgressBar", "In progress", wide, true),
        ("ProgressBar", "40%", round, false),
        ("ProgressBar", "", wide, false),
        ("ProgressBar", "", [0; 4], false),
        ("SeekBar", "", round, false),
        ("Spinner", "", round, false),
    ] {
        let node =
            Node { class: format!("android.widget.{class}"), state: state.into(), ..group(bounds, vec![]) };
        assert_eq!(tree(vec![node]).shows_spinner(), spins, "{class} {state} {bounds:?}");
    }
}

#[test]
fn no_element_grows_with_the_dump() {
    let texts = String::from_iter((0..1000).map(|n| format!("<node text='{n}' bounds='[0,0][9,9]'/>")));
    let xml = format!(
        "<hierarchy><node package='{}' text='a' bounds='[0,0][999,999]'/>\
         <node package='com.android.systemui' bounds='[0,0][999,99]'>{texts}</node></hierarchy>",
        "a".repeat(9999)
    );
    let screen = Screen::new(read_dump(xml.as_bytes()).unwrap());
    assert!(screen.elements().iter().all(|element| element.package.len() < 300 && element.texts.len() <= 40));
    assert!(screen.shows("999"));
}

#[test]
fn a_window_at_the_end_of_all_coordinates_has_no_headings() {
    let far = window(WindowKind::App, text("Far", [0, i32::MAX - 9, 9, i32::MAX]));
    assert!(Screen::new(Tree { windows: vec![far], ..tree(vec![]) }).headings().is_empty());
}
