use std::{fs, path::Path};

fn source_of(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source_of(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap(),
    }
}

#[test]
fn a_module_imports_only_from_those_listed_before_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = source_of(&src.join("lib"));
    let modules: Vec<_> =
        lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let mut imports_checked = 0;
    for (index, module) in modules.iter().enumerate() {
        let source = source_of(&src.join(module));
        let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for import in code.split("crate::").skip(1) {
            for imported in first_segments(import) {
                assert!(modules[..=index].contains(&imported), "{module} imports {imported}");
                imports_checked += 1;
            }
        }
    }
    assert!(imports_checked > 100, "only {imports_checked} imports were found");
}

/// Of `{a::X, b::{Y, Z}}; …` that is `a` and `b`, and of `a::X; …` just `a`.
fn first_segments(import: &str) -> Vec<&str> {
    let mut starts = vec![0];
    if import.starts_with('{') {
        starts.clear();
        let mut depth = 0;
        for (at, c) in import.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => starts.push(at + 1),
                _ => {}
            }
        }
    }
    let name_at =
        |at: usize| import[at..].trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    starts.into_iter().filter_map(name_at).filter(|name| !name.is_empty()).collect()
}
