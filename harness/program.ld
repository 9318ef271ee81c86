/* Added to the default script when a program is linked for the simulator. The program's own
   constructors and destructors go where the loader will not run them; the runner does, in each
   schedule. The sanitizers' have priorities below 100, and stay. */
SECTIONS {
    .chanlab_constructors : ALIGN(8) {
        chanlab_constructors = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.???*)))
        KEEP(*(.init_array))
        chanlab_constructors_end = .;
    }
    .chanlab_destructors : ALIGN(8) {
        chanlab_destructors = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.???*)))
        KEEP(*(.fini_array))
        chanlab_destructors_end = .;
    }
} INSERT AFTER .data;
