//! Tests `shut_down`. It is permanent and affects the whole process, so this test has its own binary.

use assize_system::{Scratch, create_folders, shut_down};

#[test]
fn a_thread_that_is_still_at_work_cannot_bring_a_scratch_folder_back() {
    let scratch = Scratch::new().unwrap();
    create_folders(scratch.path().join("before")).unwrap();
    shut_down();
    assert!(create_folders(scratch.path().join("after")).is_err());
    assert!(!scratch.path().exists());
}
