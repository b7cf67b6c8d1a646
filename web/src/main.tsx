import { render } from "preact";
import { App } from "./shell/App";
import { holdThePlace } from "./shell/steady";
import "./styles/index.css";

const root = document.getElementById("app");
holdThePlace();
if (root) render(<App />, root);
