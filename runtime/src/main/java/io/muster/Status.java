package io.muster;

/**
 * What a receive or a probe matched.
 *
 * @param source the sender's rank
 * @param tag the message's tag
 * @param length the message's length in elements; for an object, in bytes
 */
public record Status(int source, int tag, long length) {}
