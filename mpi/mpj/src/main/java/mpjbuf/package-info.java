/**
 * The part of MPJ Express's buffers that a program needs for {@code Pack} and {@code Unpack}. Read
 * {@link mpjbuf.Buffer} first. Only the program's threads run this code, and one thread at a time
 * may use a buffer.
 */
package mpjbuf;
