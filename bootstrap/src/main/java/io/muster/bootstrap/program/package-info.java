/**
 * Turns the program on the command line, which is a source file, a jar or a class, into a class
 * path and a main class. Read {@link Executable} first. {@link SourceFile} compiles source files
 * into the cache.
 *
 * <p>It runs in the launcher before the job starts, on the thread that calls.
 */
package io.muster.bootstrap.program;
