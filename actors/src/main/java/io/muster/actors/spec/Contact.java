package io.muster.actors.spec;

/**
 * One JVM of the roster, and how to reach it.
 *
 * @param jvm its index, which no other JVM of the job ever has
 * @param ranks how many ranks it founds the job with; 0 for a spare or a newcomer
 * @param host its host's name, for people
 * @param machine equal for JVMs that can share memory and see each other's processes
 * @param cores the mask of those that it may run on
 * @param linkPort where its peers open their links to it
 * @param contactPort its contact point, or 0 if its host's agent is its cluster member
 */
public record Contact(
    int jvm,
    int ranks,
    String host,
    String machine,
    long pid,
    String cores,
    String address,
    int linkPort,
    int contactPort) {}
