//! What is said of a kernel that goes wrong on the software GPU. All of it is this project's own.

mod zluda {
    mod fault_reports;
    mod sanitizer;
}
