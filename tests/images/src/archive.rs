//! Writes archives as GNU ar does.

/// A member named `//` is the table of long names, and one named `/N` has the name at offset N there.
pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = b"!<arch>\n".to_vec();
    for (name, data) in members {
        let (date, user, group, mode, size) = (0, 0, 0, 644, data.len());
        file.extend(
            format!("{name:16}{date:<12}{user:<6}{group:<6}{mode:<8}{size:<10}`\n").bytes(),
        );
        file.extend(*data);
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    file
}
