/** A talk of format 2, as talk_file.py checks it. */
interface Talk {
  format: number;
  title: string;
  stories: { plot: string[]; endings: string[]; answer?: number; checkpoint?: string }[];
  slides: TalkSlide[];
}

interface TalkSlide {
  kind: string;
  title?: string;
  notes?: string;
  text?: string;
  story?: number;
  twin?: number;
  fields?: string[];
}

/** All that slides are drawn from. It is plain data, so the offline file can hold it. */
interface Sources {
  talk: Talk;
  model?: { name: string; title: string; scores: Scores; notes: string[]; states: string[] };
  readings: Record<string, Explanation & { error?: string }>;
  room?: Room;
}

interface TalkStep extends Step {
  slide: TalkSlide;
  story?: Explanation;
  inviting?: boolean;
}

/** What Lecturer.status gives, with how to join the room and how to run it. */
interface Room {
  id: number;
  code: string;
  token: string;
  address: string;
  qr: string;
  /** Why phones cannot reach it, and why this page cannot just now. */
  problem: string;
  trouble: string;
  joined: number;
  sent: number;
  questions: { plot: string[]; endings: string[]; votes: number; split?: Poll["split"]; room?: string }[];
  picked: (Talk["stories"][number] & { id: number })[];
  score: { of: number; room: number; model: number };
}
