package io.muster.actors.link;

/**
 * A piece of a Pekko link's byte stream, as an Artery message.
 *
 * @param position where {@code bytes} lie in the sender's stream
 * @param arrived how much of the receiver's stream the sender has
 * @param gap whether the sender has seen bytes beyond a hole at {@code arrived}
 */
public record Segment(int from, long position, long arrived, boolean gap, byte[] bytes) {}
