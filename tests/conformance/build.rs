//! Writes a chart and a test for each case in `CHARTCHECK_CASES`, or else in `cases/`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn collect(folder: &Path, cases: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, cases)?;
        } else if path.extension().is_some_and(|end| end == "json") && !path.ends_with("INDEX.json")
        {
            cases.push(path);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let sample = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("cases");
    let folder = env::var_os("CHARTCHECK_CASES").map_or(sample, PathBuf::from);
    let shown = folder.display();
    println!("cargo::rerun-if-env-changed=CHARTCHECK_CASES");
    println!("cargo::rerun-if-changed={shown}");
    if !folder.is_absolute() {
        return Err(format!("CHARTCHECK_CASES must be an absolute path, not '{shown}'").into());
    }
    let mut cases = Vec::new();
    collect(&folder, &mut cases).map_err(|why| format!("cannot read {shown}: {why}"))?;
    if cases.is_empty() {
        return Err(format!("{shown} holds no cases").into());
    }
    cases.sort();

    let (out, mut source) = (PathBuf::from(env::var("OUT_DIR")?), String::new());
    for (number, case) in cases.iter().enumerate() {
        let text = fs::read_to_string(case).map_err(|why| format!("{}: {why}", case.display()))?;
        let json = jzon::parse(&text).map_err(|why| format!("{}: {why}", case.display()))?;
        let name = case.strip_prefix(&folder)?.with_extension("");
        let name = name.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let (module, chart) = (format!("case{number:03}"), format!("{number:03}_{name}.json"));
        fs::write(out.join(&chart), json["chart"].dump())?;
        writeln!(
            source,
            "mod {module} {{
                chartcheck::statechart! {{ Case from {chart:?} }}
                #[test]
                fn _{name}() {{ chartcheck_conformance::check::<Case>({case:?}, Case::new().ctx) }}
            }}"
        )?;
    }
    Ok(fs::write(out.join("cases.rs"), source)?)
}
