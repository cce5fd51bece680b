pub fn variables() -> std::collections::BTreeMap<String, String> {
    Default::default()
}
