/* Moves the race detector's code out of the program's, so that stacks can leave its frames out.
   The program's code is all that comes before chanlab_text. */
SECTIONS {
    chanlab_text : { *(chanlab_text) }
    .detector : {
        chanlab_detector_start = .;
        *libclang_rt.*:*(.text .text.*)
        chanlab_detector_end = .;
    }
} INSERT AFTER .text;
