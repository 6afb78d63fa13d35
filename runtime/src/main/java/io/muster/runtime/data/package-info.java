/**
 * Typed memory, and the loops that copy and combine it. A {@link Span} stands behind each {@code
 * Slice}, a {@link Reduction} behind each {@code Op}, and {@link Pieces} holds an encoded object.
 * Read {@link Span} first.
 *
 * <p>The code runs on whichever thread moves the data, with or without a lock of the runtime. Spans
 * and layouts are immutable, but nothing here guards the memory that they view.
 */
package io.muster.runtime.data;
