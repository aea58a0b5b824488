// The four memory models' views, by the names that the server knows.
import chains from "./model-chains.js";
import entnet from "./model-entnet.js";
import memnet from "./model-memnet.js";
import refreader from "./model-refreader.js";

export const MODEL_VIEWS = { memnet, entnet, chains, refreader };
