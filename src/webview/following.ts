import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

interface Following {
  scroller: RefObject<HTMLDivElement | null>;
  content: RefObject<HTMLDivElement | null>;
  isFollowing: boolean;
  follow(): void;
  /** Leaves the view where it is, for what the user has just unfolded. */
  stay(): void;
  onScroll(event: { currentTarget: HTMLDivElement }): void;
}

const isAtEnd = ({ scrollTop, scrollHeight, clientHeight }: Element): boolean =>
  scrollHeight - scrollTop - clientHeight < 8;

/** Keeps the end in view until the user scrolls up, and again once they are back there. `first` is the first event shown. */
export function useFollowing(first: number): Following {
  const [scroller, content] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const position = useRef({ follows: true, top: 0, height: 0 }).current;
  const [isFollowing, setFollowing] = useState(true);
  const follow = (): void => {
    position.follows = true;
    setFollowing(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };
  const stay = (): void => {
    position.follows = false;
  };
  const onScroll = ({ currentTarget }: { currentTarget: HTMLDivElement }): void => {
    position.follows = isAtEnd(currentTarget) || (position.follows && currentTarget.scrollTop >= position.top);
    position.top = currentTarget.scrollTop;
    setFollowing(position.follows);
  };
  useEffect(() => {
    const observer = new ResizeObserver(() => {
      if (position.follows) follow();
      else if (scroller.current) setFollowing(isAtEnd(scroller.current));
      position.height = scroller.current?.scrollHeight ?? 0;
    });
    for (const { current } of [scroller, content]) if (current) observer.observe(current);
    return () => observer.disconnect();
  }, []);
  // Earlier messages arrive above what is being read, and must not push it away.
  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: position.top + scroller.current.scrollHeight - position.height });
  }, [first]);
  return { scroller, content, isFollowing, follow, stay, onScroll };
}
