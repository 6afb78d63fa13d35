package io.muster.actors.link;

/**
 * A piece of a Pekko link's byte stream, as an Artery message.
 *
 * @param position where {@code bytes} lie in the sender's stream
 * @param arrived how many bytes of the receiver's stream the sender has got
 * @param gap whether the sender has got later bytes too, so that those at {@code arrived} were lost
 */
public record Segment(int from, long position, long arrived, boolean gap, byte[] bytes) {}
