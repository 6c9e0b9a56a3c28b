function value = getFileText(model)
  % The text of the model file.
  value = model.text{1};
end
