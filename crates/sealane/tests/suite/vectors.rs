//! Known answers from other implementations.
//!
//! An algorithm's are in `tests/vectors/NAME.json` and `tests/vectors/NAME.*.json`, each of which
//! names its source. A case's `tag256` is its 32-byte tag, where `tag` is a shorter one.

use std::fs;

use sealane_checks::Case;
use serde_json::Value;

use crate::model::Model;

/// The stretch of keystream that starts at `offset`.
pub struct Keystream {
    pub case: Case,
    pub offset: usize,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Vectors {
    pub cases: Vec<Case>,
    pub keystreams: Vec<Keystream>,
}

impl Vectors {
    pub fn load(name: &str) -> Vectors {
        let mut vectors = Vectors::default();
        files(name).iter().for_each(|file| vectors.add(file));
        assert!(
            !vectors.cases.is_empty(),
            "{name} has no known answers in tests/vectors"
        );
        vectors
    }

    fn add(&mut self, file: &Value) {
        let rows = |field: &str| file[field].as_array().into_iter().flatten();
        for row in rows("cases") {
            for tag in ["tag", "tag256"]
                .into_iter()
                .filter(|&tag| row[tag].is_string())
            {
                self.cases.push(Case {
                    ad: bytes(&row["ad"]),
                    message: bytes(&row["msg"]),
                    ciphertext: bytes(&row["ct"]),
                    tag: bytes(&row[tag]),
                    ..key_and_nonce(row)
                });
            }
        }
        self.keystreams
            .extend(rows("keystream").map(|row| Keystream {
                case: Case {
                    tag: vec![0; 16],
                    ..key_and_nonce(row)
                },
                offset: row["offset"].as_u64().unwrap() as usize,
                bytes: bytes(&row["bytes"]),
            }));
    }
}

pub fn files(name: &str) -> Vec<Value> {
    let mut files = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vectors")).unwrap() {
        let path = entry.unwrap().path();
        if path.file_prefix().is_some_and(|prefix| prefix == name) {
            let file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            assert_eq!(file["algorithm"], name, "{}", path.display());
            assert!(
                file["source"].is_string(),
                "{} names no source",
                path.display()
            );
            files.push(file);
        }
    }
    files
}

fn key_and_nonce(row: &Value) -> Case {
    Case {
        key: bytes(&row["key"]),
        nonce: bytes(&row["nonce"]),
        ..Case::default()
    }
}

pub fn bytes(field: &Value) -> Vec<u8> {
    hex::decode(field.as_str().unwrap()).unwrap()
}

/// The model is the oracle for everything else, so it must first agree with the outside world.
pub fn model_gives_known_answers(model: &Model) {
    let vectors = Vectors::load(model.name);
    for (index, case) in vectors.cases.iter().enumerate() {
        let blank = Case {
            ciphertext: Vec::new(),
            tag: vec![0; case.tag.len()],
            ..case.clone()
        };
        let solved = model.solve(blank);
        assert_eq!(solved.ciphertext, case.ciphertext, "case {index}");
        assert_eq!(solved.tag, case.tag, "case {index}");
    }
    for Keystream {
        case,
        offset,
        bytes,
    } in &vectors.keystreams
    {
        assert_eq!(
            model.keystream(case, offset + bytes.len())[*offset..],
            *bytes
        );
    }
}
