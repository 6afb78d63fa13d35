package io.muster.runtime.communicator;

/** Names one life of one rank: a JVM never uses a slot twice, nor a job a JVM's index. */
public record Place(int jvm, int slot) {}
